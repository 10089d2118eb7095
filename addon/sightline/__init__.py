"""Sightline ties a camera's picture to the ground in front of it. Scripts use `sightline.api`."""


def register() -> None:
    from . import cli, ui

    ui.register()
    cli.register()


def unregister() -> None:
    from . import cli, ui

    cli.unregister()
    ui.unregister()
