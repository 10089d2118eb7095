"""What must happen before a match is changed."""

from .. import migrations
from ..cameras import camera_data
from . import followers
from .marks import give_ids
from .match import Match


def begin_edit(match: Match) -> None:
    """Call before changing a record. It refuses, or brings the match up to date and parts it from its copies."""
    match.check_editable()
    bring_up_to_date(match)
    give_ids(match)
    data = camera_data(match.object)
    if data.users - data.use_fake_user > 1:  # after Duplicate Linked, a solve would change the other match's lens
        match.object.data = data.copy()


def bring_up_to_date(match: Match) -> None:
    """Call before making objects for a match. It may have been copied or moved since Blender last told of it."""
    migrations.upgrade(match.object)
    if followers.followers_of(match) or match.record.sun is not None:
        followers.settle_owners()
        followers.catch_up(match)
