"""Confirming which tag plays which role."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QLineEdit

from loadlens.historian.tag_list import TagList
from loadlens.pipeline.setting_up import Sample
from loadlens.plant.causes import unit_causes
from loadlens.plant.roles import COMMAND_ROLE, MILLS, OUTPUT_ROLE, Role, mills_among
from loadlens.plant.site import Site
from loadlens.plant.site_edits import with_role, with_unit
from loadlens.plant.suggestion.roles import Basis, Suggestion, suggest_roles
from loadlens.plant.suggestion.tag_facts import TagFacts
from loadlens.training.starter import causes_off
from loadlens_desktop.widgets.basics import Text, button, column, row
from loadlens_desktop.wizard.role_tree import RoleLine, RoleTree
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wizard.tag_list_button import TagListButton
from loadlens_desktop.wizard.tag_picker import tag_caption
from loadlens_desktop.wording import counted, tr

_LOAD_ROLES = (COMMAND_ROLE, OUTPUT_ROLE)
_WITH_TAG, _TO_CHECK, _OPEN, _ALL = range(4)


class RolesStep(Step):
    def __init__(self, draft: Draft) -> None:
        hint = tr(
            "Roles let LoadLens name causes from the first day. Only ticked ones are used; click a tag to change it."
        )
        super().__init__(draft, tr("Tag roles"), tr("Confirm what each tag is"), hint)
        self.worker = draft.workspace.worker(self)
        self._suggestions: dict[str, Suggestion] = {}
        self._declined: set[tuple[str, str]] = set()
        self._suggested_from: Sample | None = None
        self.tree = RoleTree()
        self.tree.ticked.connect(self._tick)
        self.tree.tag_picked.connect(self._pick)
        self.tree.unit_typed.connect(lambda tag, unit: self._change(with_unit(draft.site, tag, unit)))
        self.search = QLineEdit(placeholderText=self.tr("Search roles and tags"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.shown = QComboBox()
        self.shown.setAccessibleName(self.tr("Roles to show"))
        self.shown.addItems(
            [self.tr("With a tag"), self.tr("To check"), self.tr("Without a tag"), self.tr("All roles")]
        )
        self.shown.currentIndexChanged.connect(self._filter)
        self._tick_all = button(self.tr("Tick all suggestions"), self._accept_all)
        self._tag_list = TagListButton(draft)
        self._tag_list.read.connect(self._take_list)
        self.tally = Text(wrap=True)
        tools = row(self.search, self.shown, self._tick_all, self._tag_list)
        self.setLayout(column(tools, self._tag_list.news, self.tree, self.tally))

    @property
    def summary(self) -> str:
        roles = len(self.draft.site.roles.keys() - _LOAD_ROLES)
        return self.tr("{} ticked").format(roles) if roles else self.tr("None ticked")

    def enter(self) -> None:
        # Opening the settings of a site that has roles must change none of them.
        is_first_look = not (self._suggested_from is self.draft.sample or self.draft.site.roles.keys() - _LOAD_ROLES)
        self._suggested_from = self.draft.sample
        self.tree.setEnabled(False)
        self._suggest(ticking=lambda _: is_first_look, then=self._choose_filter)

    def skip(self) -> None:
        self.worker.cancel()
        self._suggested_from, self._suggestions = None, {}

    def _suggest(self, ticking: Callable[[Suggestion], bool], then: Callable[[], object] | None = None) -> None:
        """Of the new suggestions that are not in doubt, those that `ticking` picks are ticked."""
        facts, roles = self.draft.facts, self.draft.site.roles

        def take(found: list[Suggestion]) -> None:
            site = self.draft.site
            kept = {role: old for role, old in self._suggestions.items() if site.roles.get(role) == old.tag}
            self._suggestions = {new.role: new for new in found if new.role not in _LOAD_ROLES} | kept
            for new in self._open_suggestions():
                if not new.doubt and (new.role, new.tag) not in self._declined and ticking(new):
                    site = with_role(site, new.role, new.tag)
            self.draft.change(site)
            self._show()
            (then or self._filter)()

        self.worker.start(lambda _: suggest_roles(facts, roles), take)

    def _open_suggestions(self) -> list[Suggestion]:
        roles = self.draft.site.roles
        taken = set(roles.values())
        return [new for new in self._suggestions.values() if new.role not in roles and new.tag not in taken]

    def _change(self, site: Site) -> None:
        """Naming one mill's tag finds its sisters'."""
        self.draft.change(site)
        self._show()
        known = {(old.role, old.tag) for old in self._suggestions.values() if not old.doubt}
        self._suggest(
            ticking=lambda new: new.basis == Basis.PATTERN and (new.role, new.tag) not in known, then=self._show
        )

    def _tick(self, role: str, is_ticked: bool) -> None:
        if tag := self.tree.lines[role].tag:
            self._pick(role, tag.name if is_ticked else "")

    def _pick(self, role: str, tag: str) -> None:
        site = self.draft.site
        if site.load and tag in (site.load.command, site.load.actual):
            self._tag_list.tell(
                self.tr("{} is the load command or the output, so it cannot play another role.").format(tag)
            )
            return
        if (old := self.tree.lines.get(role, RoleLine()).tag) and old.name != tag:
            self._declined.add((role, old.name))
        self._change(with_role(site, role, tag))

    def _accept_all(self) -> None:
        site = self.draft.site
        for suggestion in self._open_suggestions():
            site = with_role(site, suggestion.role, suggestion.tag)
        self._change(site)

    def _take_list(self, listed: TagList) -> None:
        site = self.draft.site
        # What was ticked on a name alone is judged again, now that there are descriptions.
        for old in self._suggestions.values():
            site = with_role(site, old.role, "") if site.roles.get(old.role) == old.tag and not old.doubt else site
        self._suggestions = {}
        self.draft.change(listed.applied_to(site))
        self._suggest(ticking=lambda _: True, then=self._choose_filter)

    def _show(self) -> None:
        site, self.tree.tags = self.draft.site, self.draft.facts
        facts = {tag.name: tag for tag in self.tree.tags}
        lines = {new.role: RoleLine(facts[new.tag], False, new) for new in self._open_suggestions() if new.tag in facts}
        for role, tag in site.roles.items():
            suggestion = self._suggestions.get(role)
            suggestion = suggestion if suggestion and suggestion.tag == tag else None
            lines[role] = RoleLine(facts.get(tag, TagFacts(tag)), True, suggestion)
        self.tree.show_lines(lines)
        self.tree.setEnabled(True)
        self._tick_all.setEnabled(bool(self._open_suggestions()))
        self.tally.setText(self._tally(sum(line.needs_checking for line in lines.values())))

    def _tally(self, to_check: int) -> str:
        site = self.draft.site
        said = [counted(len(site.roles.keys() - _LOAD_ROLES), self.tr("{} role ticked."), self.tr("{} roles ticked."))]
        said += [self.tr("{} to check.").format(to_check)] * bool(to_check)
        if not any(tag.description for tag in self.tree.tags):
            said.append(self.tr("The tags have no descriptions; a tag list would give better suggestions."))
        elif site.load:
            causes = len(unit_causes(mills_among(site.roles)))
            named = causes - len(causes_off(site.roles))
            known = self.tr("With these, LoadLens can name {} of its {} causes from the first day.")
            said.append(known.format(self.tr("all") if named == causes else named, causes))
        else:
            said.append(self.tr("Naming causes from the first day also takes a load command."))
        return " ".join(said)

    def _choose_filter(self) -> None:
        self.shown.setCurrentIndex(_WITH_TAG if self.tree.lines.keys() - _LOAD_ROLES else _ALL)
        self._filter()

    def _filter(self) -> None:
        words, shown = self.search.text().casefold().split(), self.shown.currentIndex()
        # One spare mill is always on show, so that another can be added.
        mills = MILLS[: max(map(MILLS.index, mills_among(self.tree.lines)), default=-1) + 2]

        def is_wanted(role: Role, line: RoleLine) -> bool:
            text = f"{role.label} {tag_caption(line.tag) if line.tag else ''}".casefold()
            kinds = {_WITH_TAG: line.tag is not None, _TO_CHECK: line.needs_checking, _OPEN: not line.is_ticked}
            is_of_kind = kinds.get(shown, True) or (bool(words) and shown == _WITH_TAG)
            return role.mill in mills and is_of_kind and all(word in text for word in words)

        self.tree.show_only(is_wanted)
