"""What every job takes and gives.

`requests` makes its checked parameter object out of the checks in `inputs` and `limits`. It refuses with `errors`,
warns with `notices`, and reports its progress as `work`.
"""
