import io

import bpy
import pytest
from PIL import Image

from sightline.formats.photo import inspect_photo
from sightline.formats.picture_headers import declared_sides

EXIF_IFD = 0x8769
FOCAL_LENGTH = 0x920A
FOCAL_PLANE_X_RESOLUTION = 0xA20E
FOCAL_PLANE_UNIT = 0xA210
INCH, CENTIMETER = 2, 3
SIZE = (360, 240)


def focal_px_of(resolution, unit):
    exif = Image.Exif()
    exif.get_ifd(EXIF_IFD).update({FOCAL_LENGTH: 50, FOCAL_PLANE_X_RESOLUTION: resolution, FOCAL_PLANE_UNIT: unit})
    file = io.BytesIO()
    Image.new("RGB", SIZE).save(file, "JPEG", exif=exif)
    return inspect_photo(file.getvalue(), "photo.jpg").focal_px(SIZE)


@pytest.mark.parametrize(("resolution", "unit"), [(254, INCH), (100, CENTIMETER)])
def test_50_mm_at_10_pixels_to_the_millimeter_is_500_px(resolution, unit):
    assert focal_px_of(resolution, unit) == pytest.approx(500)


def test_a_resized_photo_that_implies_a_2_mm_sensor_gives_no_focal_length():
    assert focal_px_of(1800, CENTIMETER) is None


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
def test_newer_formats_give_their_focal_length_and_leave_only_webps_turn_to_us(kind):
    exif = Image.Exif()
    exif[0x0115] = 6  # made the orientation below, since Pillow takes that out of an AVIF's EXIF
    exif.get_ifd(EXIF_IFD)[FOCAL_LENGTH] = 50
    file = io.BytesIO()
    Image.new("RGB", SIZE).save(file, kind, exif=exif.tobytes())
    found = inspect_photo(file.getvalue().replace(b"\x01\x15\x00\x03", b"\x01\x12\x00\x03"), "photo")
    assert (found.focal_mm, found.orientation) == (50, 6 if kind == "WEBP" else 1)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in ("PNG", "JPEG", "BMP", "AVIF", "JPEG2000", "DDS", "SGI", "TGA", "WEBP")),
        ("JPEG2000", {"no_jp2": True}),
        ("WEBP", {"lossless": True}),
        ("WEBP", {"exif": b"II*\0"}),
    ],
)
def test_headers_give_the_size_that_pillow_saved(kind, options):
    file = io.BytesIO()
    Image.new("RGB", SIZE).save(file, kind, **options)
    assert sorted(declared_sides(file.getvalue())) == sorted(SIZE)


@pytest.mark.parametrize("kind", ["OPEN_EXR", "HDR", "DPX", "CINEON", "IRIS", "TARGA", "TARGA_RAW"])
def test_headers_give_the_size_that_blender_saved(scene, tmp_path, kind):
    image = bpy.data.images.new("Photo", *SIZE)
    scene.render.image_settings.file_format = kind
    image.save_render(str(tmp_path / "photo"))
    assert sorted(declared_sides((tmp_path / "photo").read_bytes())) == sorted(SIZE)
