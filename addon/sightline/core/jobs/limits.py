"""The largest inputs that are accepted. Each is checked before memory is spent on the input.

A higher limit accepts more, and lets a slip of the finger or a damaged file take more memory and time.
"""

from .errors import SightlineError

PHOTO_PIXELS = 160_000_000
COPIED_FLOAT_PIXELS = 64_000_000  # Blender holds such a photo, and its copy, in 16 bytes a pixel
PICTURE_PIXELS = 70_000_000  # that are traced or made
TEXTURE_PIXELS = 70_000_000  # of an image that a material's alpha comes from
PHOTO_MARKS = 2_000
PHOTOS_TOGETHER = 200
TIES = 5_000
FOOTAGE_FRAMES = 20_000
TABLE_ROWS = 100_000
SET_MARKERS = 500_000
RENDERED_LABELS = 20_000  # of one set
DECLUTTERED_FRAMES = 20_000
KNOWN_PLACES = 200  # of a map
FILE_BYTES = 512_000_000
TEXT_BYTES = 50_000_000
GEOJSON_BYTES = 120_000_000  # the largest set, as it is exported
FONT_BYTES = 100_000_000
CALIBRATION_BYTES = 5_000_000  # as text
YAML_VALUES = 100_000  # which take seconds to parse
FRAMES = 100_000
DATASET_FRAMES = 1_000_000
SIGHTINGS = 10_000_000  # frames times targets
CAMERA_PIXELS = 1_000_000_000  # of a datasheet
PROPOSED_CAMERAS = 500
CELLS = 4_000_000  # of a coverage map
COORDINATE = 1e9  # and any other number


def check(count: float, limit: int, what: str, mend: str) -> None:
    if count > limit:
        raise SightlineError(f"{count:,.0f} {what} is past the limit of {limit:,}: {mend}")
