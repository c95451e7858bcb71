"""Searching, comparing, summing up and exporting made-up events, beside Qt's own table, scikit-learn and pandas."""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PySide6.QtCore import QSortFilterProxyModel, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView
from sklearn.feature_extraction import DictVectorizer
from sklearn.neighbors import NearestNeighbors

from loadlens.base.span import ALL_TIME
from loadlens.base.task import UNWATCHED
from loadlens.monitor.events import Diagnosis, RankedCause
from loadlens.pipeline.csv_tables import RowsTable
from loadlens.plant.causes import unit_causes
from loadlens.review.kinds import ReportKind
from loadlens.review.period import every_finding, read_findings, summarise
from loadlens.review.report import period_report
from loadlens.review.similar import similar_events
from loadlens.review.spreadsheets import write_workbook
from loadlens.review.tables import report_tables
from loadlens_desktop.application import qt_application
from loadlens_desktop.reviewing.event_list import EventList
from loadlens_desktop.reviewing.listing import read_listing
from loadlens_desktop.widgets.period_picker import PeriodChoice
from tests.benchmarks.timing import Race, best_time_s, print_races
from tests.engine.review.made import make_site, record

TYPED = ("m", "mi", "mil", "mill", "mill c", "")


def races(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qt_application()
    for count, days in ((300, 30), (10_000, 365)):
        with make_site(work / f"review-{count}", 24 * days, (), with_model=False) as folder:
            folder.journal.record(made_events(count, days), ALL_TIME)
            listing = read_listing(folder, PeriodChoice(), None, UNWATCHED)
            yield searching(listing, f"{count:,} events")
            yield comparing(folder, listing.events.findings[-1], f"{count:,} events")
            yield summing_up(folder, listing, work / "rows.csv", f"{days} days")
            yield exporting(folder, listing, work / "report.xlsx", f"{count:,} events")


def made_events(count, days):
    random, causes = np.random.default_rng(count), list(unit_causes("ABCDEF"))
    events = []
    for hour in np.linspace(0, 24 * days - 1, count).tolist():
        ranking = tuple(map(RankedCause, random.choice(causes, 5, replace=False).tolist(), (0.9, 0.2, 0.1, 0.05, 0.01)))
        tags = (f"TAG{number}" for number in random.choice(217, 40, replace=False))
        signature = dict(zip(tags, random.normal(0, 5, 40).tolist(), strict=True))
        event = record(hour, 30, random.exponential(30), signature=signature).event
        events.append(replace(event, diagnosis=Diagnosis((ranking[0].name,), ranking)))
    return events


def searching(listing, name):
    ours, table, model, proxy = EventList(), QTableView(), QStandardItemModel(), QSortFilterProxyModel()
    ours.show_listing(listing)
    for line in listing.lines.values():
        model.appendRow([QStandardItem(cell.text) for cell in line.cells])
    proxy.setSourceModel(model)
    proxy.setFilterKeyColumn(-1)
    proxy.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    table.setModel(proxy)
    table.setSortingEnabled(True)

    def type_and_sort(search, view):
        for typed in TYPED:
            search(typed)
        for column in (0, 4, 3):
            view.sortByColumn(column, Qt.SortOrder.DescendingOrder)

    ours_s = best_time_s(lambda: type_and_sort(ours.search.setText, ours.table))
    peer_s = best_time_s(lambda: type_and_sort(proxy.setFilterFixedString, table))
    return Race(f"Six searches and three sorts of {name}", "QSortFilterProxyModel", ours_s, peer_s, goal=2)


def comparing(folder, chosen, name):
    """Both read the events from the site, while the list holds them."""

    def by_neighbours():
        findings = read_findings(folder)
        profiles = DictVectorizer().fit_transform([finding.event.signature for finding in findings])
        return NearestNeighbors(n_neighbors=6, metric="cosine").fit(profiles).kneighbors(profiles[[-1]])

    ours_s = best_time_s(lambda: similar_events(chosen, every_finding(folder)))
    return Race(f"Find similar among {name}", "DictVectorizer, NearestNeighbors", ours_s, best_time_s(by_neighbours), 2)


def summing_up(folder, listing, path, name):
    results = folder.results.between(*ALL_TIME)
    table = RowsTable(results.columns, "UTC")
    path.write_bytes(b"".join([table.header, *table.lines(results)]))

    def with_pandas():
        rows = pd.read_csv(path, parse_dates=["time"], index_col="time")
        in_band = rows.output_mw.between(rows.tolerated_low_mw, rows.tolerated_high_mw).mean()
        return in_band, rows.deviation_mw.abs().mean(), (rows.demand_mw - rows.output_mw).clip(0).resample("D").sum()

    ours_s = best_time_s(lambda: summarise(folder, listing.events))
    return Race(f"Losses and tracking of {name}", "pandas on rows.csv", ours_s, best_time_s(with_pandas, 1), goal=2)


def exporting(folder, listing, path, name):
    report = period_report(folder, listing.whole, ReportKind.PERIOD)
    frames = {
        table.name: pd.DataFrame([list(map(_naive, row)) for row in table.rows], columns=table.headings or None)
        for table in report_tables(report)
    }

    def with_pandas():
        with pd.ExcelWriter(path) as book:
            for sheet, frame in frames.items():
                frame.to_excel(book, sheet_name=sheet, index=False)

    ours_s, peer_s = best_time_s(lambda: write_workbook(report, path), 2), best_time_s(with_pandas, 2)
    return Race(f"Write the workbook of {name}", "DataFrame.to_excel", ours_s, peer_s, goal=2)


def _naive(cell):
    return cell.replace(tzinfo=None) if hasattr(cell, "tzinfo") else cell


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print_races(races(Path(temporary)))
