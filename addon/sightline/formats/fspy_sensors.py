"""The sensors of fSpy's camera presets. Older projects store only a preset's id."""

_IDS_BY_LONG_SIDE_MM = {
    4.8: ("iphone_6s",),
    11.1: ("red_epic_2k",),
    13.2: ("canon_g7x_mk2",),
    16.65: ("red_epic_3k",),
    17.3: ("micro_4_3rds",),
    22.2: ("canon_1100d", "red_epic_4k"),
    22.3: ("aps-c", "canon_7d", "canon_60d", "canon_500d", "canon_550d", "canon_600d"),
    23.1: ("nikon_d3100",),
    23.4: ("sony_a55",),
    23.6: ("nikon_d90", "nikon_d300s", "nikon_d5000", "nikon_d5100", "nikon_d7000"),
    27.9: ("canon_1d",),
    30.0: ("red_epic",),
    36.0: ("35_mm_film", "canon_1ds", "canon_5d", "nikon_d3s"),
}
PRESET_SENSORS_MM = {preset: side for side, presets in _IDS_BY_LONG_SIDE_MM.items() for preset in presets}
