"""Operators that tie photos together, and locate their ties."""

from collections.abc import Mapping, Sequence

from bpy.types import Context, Event, OperatorProperties

from ...api import together
from ...api.matching import UsePhotoRequest, run_use_photo
from ...core.calibration.together.solve import tie_name
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array, Vector
from ...scene.objects import current_scene, is_editable
from ...scene.photos.match import Match, scene_matches
from ...scene.settings import properties as props
from ...scene.together import groups
from ...scene.together.locating import tie_clicks, tie_pixels
from ..context import window_manager
from ..files import Export, SavesCsv, only
from ..interaction import Interaction, Interactive, Lengthy
from ..operating import Outcome, needs_object_mode, object_named
from ..photo.frame import look_through
from ..photo.on_photo import OnPhoto
from ..units import length_text, place_text
from .overlay import chosen_tie
from .tying import Tying


def _solved_photos() -> list[Match]:
    solved = (match for match in scene_matches(current_scene()) if match.record.is_solved)
    return [match for match in solved if is_editable(match.object) and not match.is_footage]


def _from_current(matches: Sequence[Match], current: Match) -> list[Match]:
    index = matches.index(current)
    return [*matches[index:], *matches[:index]]


def _chosen_number(match: Match) -> int:
    tie = chosen_tie(match)
    if tie is None:
        raise SightlineError("The photo has no ties: use Add Tie")
    return tie.number


class _AmongPhotos(OnPhoto):
    needs_solve = True

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        if match.is_footage:
            return "Only photos are solved together"
        return None if len(_solved_photos()) > 1 else "Match a second photo first"


class _OnTie(OnPhoto):
    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return None if chosen_tie(match) else "The photo has no ties: use Add Tie"


class SIGHTLINE_OT_next_photo(OnPhoto):
    """Look through the scene's next photo"""

    bl_idname = "sightline.next_photo"
    bl_label = "Next Photo"
    changes_match = False

    step: int = props.Int(name="Step", default=1, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return f"Look through the scene's {'previous' if properties.step < 0 else 'next'} photo"

    def run(self, context: Context) -> None:
        photos = _from_current(scene_matches(current_scene()), self.match)
        run_use_photo(UsePhotoRequest(camera=photos[self.step % len(photos)].object))
        look_through(context)


class SIGHTLINE_OT_solve_together(_AmongPhotos, Lengthy):
    """Solve the selected photos, or else this photo with its others, from all their marks and ties at once"""

    bl_idname = "sightline.solve_together"
    bl_label = "Solve Together"
    bl_options = {"UNDO"}

    same_lens: bool = props.Bool(
        name="Same Lens", description="One camera took them all, at one zoom. Takes in every photo of this one's size"
    )

    def invoke(self, context: Context, event: Event) -> Outcome:
        if self.properties.is_property_set("same_lens", ghost=False):
            return self.execute(context)
        self.same_lens = self.match.record.group.shares_lens
        return window_manager().invoke_props_dialog(self, confirm_text="Solve")

    def work(self, context: Context) -> Work[None]:
        request = together.TogetherRequest(cameras=groups.oldest_first(self._photos()), same_lens=self.same_lens)
        solutions = yield from together.run_solve_together(request)
        worst = max(solution.rms_px for solution in solutions)
        self.report({"INFO"}, f"Solved {len(solutions)} photos together, each within {worst:.2f} px")
        warnings = dict.fromkeys(warning for solution in solutions for warning in solution.warnings)
        # The status bar shows only the last.
        self.warn(sorted(warnings, key=lambda warning: warning.code == Code.NOT_JOINED))

    def _photos(self) -> list[Match]:
        photos = _solved_photos()
        selected = [match for match in photos if match.object.select_get()]
        if len(selected) > 1:
            return selected
        group = groups.group_of(self.match)
        if self.same_lens:
            photos = [match for match in photos if match.size == self.match.size or match in group]
        elif len(group) > 1:
            return group
        return photos if len(photos) > 1 else _solved_photos()


class SIGHTLINE_OT_add_tie(_AmongPhotos, Interactive):
    """Click one spot in two or more photos, to solve them together and to locate it"""

    bl_idname = "sightline.add_tie"
    bl_label = "Add Tie"
    bl_options = {"UNDO"}

    extend: bool = props.Bool(name="Extend", description="Add to the chosen tie", options={"SKIP_SAVE"})
    # For scripts, which cannot click.
    pixel: Sequence[float] = props.FloatVector(name="Pixel", size=2, options={"SKIP_SAVE"})
    other: str = props.String(name="Other Camera", options={"SKIP_SAVE"})
    other_pixel: Sequence[float] = props.FloatVector(name="Other Pixel", size=2, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return "Click the chosen tie in more photos" if properties.extend else str(cls.__doc__)

    def begin(self, context: Context, event: Event) -> Interaction:
        photos = _from_current(_solved_photos(), self.match)
        stored = self._stored()
        if all(photo in stored for photo in photos):
            raise SightlineError("Every photo has this tie: drag it to move it")
        look_through(context, refit=False)
        return Tying(photos, stored, self._add)

    def run(self, context: Context) -> None:
        other = Match.of(object_named(self.other, "other camera"))
        if other is None:
            raise SightlineError("With no window to click in, give the other photo's camera and its pixel")
        self._add({self.match: self.pixel[:], **self._stored(), other: self.other_pixel[:]})

    def _stored(self) -> dict[Match, Array]:
        return tie_clicks(self.match, _chosen_number(self.match)) if self.extend else {}

    def _add(self, clicks: Mapping[Match, Vector]) -> None:
        together.run_add_tie(together.AddTieRequest(pixels=clicks))


class SIGHTLINE_OT_remove_tie(_OnTie):
    """Delete the chosen tie from all its photos"""

    bl_idname = "sightline.remove_tie"
    bl_label = "Delete Tie"

    wrong: bool = props.Bool(name="Wrong", description="Those that were left out, instead", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return "Delete this photo's clicks of the ties that were left out" if properties.wrong else str(cls.__doc__)

    def run(self, context: Context) -> None:
        left_out = [tie.number for tie in self.match.record.group.ties if tie.is_outlier]
        request = together.TiesRequest(
            camera=self.match, numbers=left_out if self.wrong else [_chosen_number(self.match)]
        )
        together.run_remove_ties(request, everywhere=not self.wrong)


class SIGHTLINE_OT_solve_alone(OnPhoto):
    """Part this photo from those that it is solved with, and delete its ties. It stays where it stands"""

    bl_idname = "sightline.solve_alone"
    bl_label = "Solve Alone"

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return None if match.record.group.key else "The photo is solved alone already"

    def run(self, context: Context) -> None:
        if clicks := together.run_solve_alone(together.SolveAloneRequest(camera=self.match)):
            ties = "1 tie" if clicks == 1 else f"{clicks} ties"
            self.warn([f'Deleted {ties} from "{self.match.object.name}": undo to get them back'])


class SIGHTLINE_OT_locate(_OnTie):
    """Put a marker where the chosen tie lies in space"""

    bl_idname = "sightline.locate"
    bl_label = "Add Marker at Tie"
    changes_match = False

    @classmethod
    def unmet_by(cls, context: Context, match: Match) -> str | None:
        return super().unmet_by(context, match) or needs_object_mode(context)

    def run(self, context: Context) -> None:
        number = _chosen_number(self.match)
        request = together.LocateRequest(pixels=tie_pixels(self.match, number), marker=True, label=tie_name(number))
        located = together.run_locate(request)
        place = place_text(located.location)
        self.report({"INFO"}, f"{tie_name(number)} is at {place}, ± {length_text(located.error_bar, digits=2)}")
        self.warn(located.warnings)


class SIGHTLINE_OT_export_ties(_OnTie, Export, SavesCsv):
    """Save where each tie lies as CSV, in site coordinates and with its 95% error bar"""

    bl_idname = "sightline.export_ties"
    bl_label = "Export Ties"
    stem = "ties"
    changes_match = False

    filter_glob: str = only("*.csv")

    def run(self, context: Context) -> None:
        request = together.TiesExportRequest(camera=self.match, path=self.path, bom=self.bom)
        warnings = together.run_ties_export(request)
        self.report({"INFO"}, f"Saved {self.path.name}")
        self.warn(warnings)


CLASSES = (
    SIGHTLINE_OT_next_photo,
    SIGHTLINE_OT_solve_together,
    SIGHTLINE_OT_add_tie,
    SIGHTLINE_OT_remove_tie,
    SIGHTLINE_OT_solve_alone,
    SIGHTLINE_OT_locate,
    SIGHTLINE_OT_export_ties,
)
