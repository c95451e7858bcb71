"""Benchmarks print Markdown, a line at a time, so that a long run shows what it has."""


def print_table(headings, lines):
    print(f"\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for cells in lines:
        print(f"| {' | '.join(cells)} |", flush=True)
