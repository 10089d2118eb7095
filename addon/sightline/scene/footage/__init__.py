"""A match whose picture is a movie or a numbered sequence, and whose camera is keyframed.

`source` opens footage and reads its frames, and `playing` shows it. `corrections` holds the corners of further frames.
`tracking` solves the shot, `keyframing` stores it, and `frames` reads back what each frame was given.
"""
