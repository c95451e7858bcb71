import numpy as np
import pytest
from PySide6.QtCore import Qt

from loadlens.base.clock import DAY_MS, local_time
from loadlens.historian.samples import Block, Samples
from loadlens.plant.site_file import read_site
from loadlens.simulator.export import write_simulation
from loadlens.simulator.simulation import simulator_for
from loadlens_desktop.wizard.role_tree import ROLE, UNIT, VALUE
from tests.desktop.driving import choose_files, click, import_here, notices, settle, show_page, visible_text, wait_for
from tests.desktop.setting_up import go_to, open_dialog, press, retrain, shown_dialog, type_into, type_role, wizard_for
from tests.engine.small_unit import TAGS, at, unit_samples, write_csv


def create(wizard, learn=False):
    go_to(wizard, "Site").learn.setChecked(learn)
    press(wizard, "Create site")


def table(path, **columns):
    times_ms = at(0) + 30_000 * np.arange(len(next(iter(columns.values()))))
    return write_csv(Samples((Block(times_ms, tuple(columns), np.array(list(columns.values()))),)), path)


def test_the_other_unit_goes_from_a_raw_export_to_promotion_and_rollback(window, workspace, monkeypatch, tmp_path):
    labels = write_simulation(simulator_for(2, "other", None, "natural", at(0)), at(0), at(0) + 2 * DAY_MS, tmp_path)
    truth = read_site(tmp_path / "site.toml")
    wizard = wizard_for(window, monkeypatch, tmp_path / "export.csv")
    press(wizard, "Next")
    assert (wizard.step.command.tag, wizard.step.output.tag) == (truth.load.command, truth.load.actual)
    type_into(wizard.step.rating, "660")
    settle(window)
    previewed = wizard.step.found.text()
    press(wizard, "Next", "Next")
    assert [line[0] for line in wizard.step.table.texts] == [sensor.name for sensor in truth.soft_sensor]
    create(wizard)

    site, journal = workspace.site, workspace.folder.journal
    assert site.roles.items() <= truth.roles.items()
    assert len(site.roles) >= 0.9 * len(truth.roles)
    lost_mwh = sum(record.event.lost_mwh for record in journal.events())
    assert previewed == f"{len(journal.events())} load events, {lost_mwh:,.0f} MWh lost"

    models = retrain(window)
    assert workspace.model is None
    click(models, "Make active")
    settle(window)
    assert workspace.model.version == "v1"
    assert {line[1] for line in models.detail.known_causes.table.texts} <= {"Starter", "Off"}

    record = next(record for record in journal.events() if record.event.kind == "load")
    [cause, *_] = next(label.causes for label in labels if label.start_ms <= record.event.raised_ms < label.end_ms)
    assert record.event.diagnosis.ranking[0].starter
    workspace.show_event(record.id)
    settle(window)
    click(window, "Correct or note")
    label_dialog = shown_dialog(window)
    label_dialog.picker.tick([cause])
    press(label_dialog, "Save")

    models = retrain(window)
    assert "Model v2 is ready" in notices(window)
    assert [cause, "Learned here", "Confirmed events: 1"] in models.detail.known_causes.table.texts
    click(models, "Make active")
    settle(window)
    assert workspace.model.version == "v2"
    click(models, "Roll back to v1")
    settle(window)
    assert workspace.model.version == "v1"
    click(models, "Who changed what")
    changes = shown_dialog(window).table.texts
    assert [line[2] for line in changes[:2]] == ["Rolled back from model v2 to v1", "Promoted model v2"]


def test_a_site_with_only_a_command_and_an_output_in_kilowatts_gets_load_events(
    window, workspace, monkeypatch, tmp_path
):
    [block] = unit_samples(0, 6, faults_h=(2,)).blocks
    wizard = wizard_for(
        window, monkeypatch, table(tmp_path / "a.csv", X1=block.values[0] * 1000, X2=block.values[1] * 1000)
    )
    load = go_to(wizard, "Load")
    assert "Pick the load command and the output" in visible_text(load)
    for picker in (load.command, load.output):
        type_into(picker.lineEdit(), "x1")
    assert "different tags" in wizard.problem.text()
    type_into(load.output.lineEdit(), "x2")
    assert load.rating.number == 550
    create(wizard, learn=True)

    [record] = workspace.folder.journal.events()
    assert record.event.lost_mwh == pytest.approx(30 * 40 / 60, rel=0.05)
    assert "ERROR" not in visible_text(window.banners)


def test_a_site_without_load_tags_predicts_any_tag_from_any_others(window, workspace, monkeypatch, tmp_path):
    wizard = wizard_for(window, monkeypatch, write_csv(unit_samples(0, 5), tmp_path / "a.csv"))
    press(wizard, "Next", "Skip", "Skip", "Add")
    step = wizard.step
    type_into(step.name_field, "Fan")
    type_into(step.target.lineEdit(), "press")
    assert "at least one input" in wizard.problem.text()
    step.inputs.item(TAGS.index("AIR")).setCheckState(Qt.CheckState.Checked)
    create(wizard, learn=True)
    click(show_page(window, "models"), "Make active")
    settle(window)

    assert (workspace.site.load, workspace.site.roles) == (None, {})
    assert [(sensor.name, sensor.target, sensor.inputs) for sensor in workspace.model.soft_sensors] == [
        ("Fan", "PRESSURE", ("AIR",))
    ]


def test_roles_come_from_a_tag_list_and_from_mill_as_pattern(window, workspace, monkeypatch, tmp_path):
    level = np.linspace(160, 170, 50)
    tags = {f"10HFC{mill}0CT00{sensor}": level for mill in (1, 2, 3) for sensor in (1, 2)}
    wizard = wizard_for(window, monkeypatch, table(tmp_path / "a.csv", **tags, P1=level, P2=level))
    step = go_to(wizard, "Tag roles")
    (tmp_path / "tags.csv").write_text("p1;Main steam pressure;bar\np2;Separator pressure;psig\n")
    choose_files(monkeypatch, tmp_path / "tags.csv")
    press(wizard, "Load a tag list")
    assert step.tree.items_by_role["boiler.main_steam_pressure"].text(VALUE) == "168 bar = 16.8 MPa"
    assert step.tree.lines["boiler.separator_pressure"].needs_checking

    type_role(step, "mill.A.outlet_temperature", "hfc10ct002")
    type_role(step, "mill.A.outlet_temperature", "degF", UNIT)
    assert step.tree.items_by_role["mill.A.outlet_temperature"].text(VALUE) == "168 degF = 75.6 °C"
    step.tree.items_by_role["mill.C.outlet_temperature"].setCheckState(ROLE, Qt.CheckState.Unchecked)
    settle(window)
    create(wizard)
    assert workspace.site.roles == {
        "boiler.main_steam_pressure": "P1",
        "mill.A.outlet_temperature": "10HFC10CT002",
        "mill.B.outlet_temperature": "10HFC20CT002",
    }


def test_every_step_can_be_skipped_and_a_second_site_of_the_same_name_overwrites_nothing(window, workspace):
    paths = []
    for _ in range(2):
        wizard = open_dialog(window, "new_site")
        press(wizard, *["Skip"] * 4)
        type_into(wizard.step.name_field, "Unit 1/2: <b>")
        press(wizard, "Create site")
        paths.append(workspace.folder.path.name)
    assert (workspace.site.name, paths) == ("Unit 1/2: <b>", ["Unit 1 2 b", "Unit 1 2 b (2)"])


def test_a_folder_that_cannot_be_made_loses_none_of_the_work(window, workspace, monkeypatch, tmp_path):
    wizard = wizard_for(window, monkeypatch, export := write_csv(unit_samples(0, 1), tmp_path / "a.csv"))
    press(wizard, "Next")
    go_to(wizard, "Site")
    choose_files(monkeypatch, export, tmp_path)
    press(wizard, "Change", "Create site")
    assert wizard.problem.text()
    press(wizard, "Cancel")
    press(shown_dialog(wizard), "Cancel")
    press(wizard, "Change")
    create(wizard)
    assert (workspace.folder.path.parent, workspace.site.load.command) == (tmp_path, "AGC")


def test_a_doubt_about_the_dates_is_asked_and_the_answer_is_kept(window, workspace, monkeypatch, tmp_path):
    lines = [f"01/02/2024 00:{minute:02}:00,{500 + minute}\n" for minute in range(30)]
    (export := tmp_path / "a.csv").write_text("".join(["time,MW\n", *lines]))
    wizard = open_dialog(window, "new_site")
    choose_files(monkeypatch, export)
    press(wizard, "Choose files")
    assert "Settle how" in wizard.problem.text()
    wait_for(lambda: "1 February" in visible_text(wizard))
    press(wizard, "1 February")
    create(wizard)
    assert local_time(workspace.span.start_ms, workspace.zone).month == 2


def test_the_real_mill_is_set_up_by_accepting_suggestions_and_its_blockage_is_raised(
    window, workspace, monkeypatch, shared
):
    wizard = wizard_for(window, monkeypatch, shared / "cases/mill-blockage/train.csv")
    press(wizard, "Next", "Next", "Tick all")
    create(wizard, learn=True)
    click(show_page(window, "models"), "Make active")
    settle(window)
    assert [sensor.target for sensor in workspace.model.soft_sensors] == ["current"]

    import_here(window, shared / "cases/mill-blockage/test.csv")
    settle(window)
    assert "Mill A" in [record.event.equipment for record in workspace.folder.journal.events()]
    assert show_page(window, "overview").causes.event_choice.currentText().startswith("Mill A")


def test_the_real_unit_without_a_command_or_mills_gets_roles_and_a_model(window, workspace, monkeypatch, shared):
    wizard = wizard_for(window, monkeypatch, shared / "exports/real/coal-unit.csv")
    choose_files(monkeypatch, shared / "exports/real/coal-unit-tags.csv")
    press(wizard, "Next", "Load a tag list", "Next")
    create(wizard, learn=True)

    site = workspace.site
    assert (site.load, site.time.period_s, site.units["S833"]) == (None, 600, "PSIG")
    assert (site.roles["unit.output"], site.roles["boiler.main_steam_pressure"]) == ("1LDC-GROSS-MW", "S833")
    assert show_page(window, "models").versions.keys == ["v1"]


def test_sites_that_are_left_unnamed_can_be_told_apart(window, workspace):
    titles = []
    for _ in range(2):
        press(open_dialog(window, "new_site"), "Create site")
        titles.append(workspace.site.name)
    assert titles == ["Unit 1", "Unit 1 (2)"]
