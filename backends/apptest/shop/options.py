"""Shop's command line, and the log file that it names."""

import argparse

DEFECTS = ("dead-button", "wrong-total", "double-submit", "covered", "disabled")

parser = argparse.ArgumentParser()
parser.add_argument("log")
parser.add_argument("--qt", type=int, choices=(5, 6), default=5, help="the version of Qt that shop_qt.py uses")
parser.add_argument("--title", default="Shop")
parser.add_argument("--no-window", action="store_true")
parser.add_argument("--error-at-start", action="store_true")
parser.add_argument("--rows", type=int, default=0, help="more rows for the table: Item 0, Item 1...")
parser.add_argument("--nodes", type=int, default=0, help="more labels, in a scrolled pane: Node 0, Node 1...")
parser.add_argument("--defect", choices=DEFECTS, help="double-submit is a defect of Submit, and the others are defects of Add")
parser.add_argument("--contract", action="store_true", help="add what the contract suite needs: see contract.py")
parser.add_argument("--controls", choices=("live", "dead", "wrong"), help="show the controls of controls.py instead")
options = parser.parse_args()


def log(event: str) -> None:
    with open(options.log, "a", encoding="utf-8") as file:
        print(event, file=file)
