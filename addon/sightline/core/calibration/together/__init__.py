"""Several photos in one solve. Start at `solve`.

Each `member` keeps its marks in coordinates of its own. `registration` finds how those lie among the others': as
the `same_marks`, or by `resection` from a `relative_pose` and a `baseline`. The `bundle` is the problem over them all,
and `wrong_ties` sorts out its clicks.
Solved cameras `locate` a point by `triangulation`, or its `epipolar` line.
"""
