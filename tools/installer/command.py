"""Parses the command line of tools/install, and runs the command."""

import argparse
import fcntl
import os
import sys
from pathlib import Path
from typing import Iterable, List

from . import advice, analyser, fork, ledger, plan, proto_fields
from .release import PROTO, Release
from .tree import Refusal, Tree


def main(checkout: Path) -> int:
    options = _parse_options()
    try:
        tree = Tree(_lock(options.fork))
        stock = plan.StockTree(tree, ledger.read(tree))
        if options.uninstall:
            _uninstall(tree, stock, options)
        else:
            _install(tree, stock, Tree(checkout), options)
    except Refusal as refusal:
        print(f"error: {refusal}\nNothing was changed.", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/install",
        description="Puts this release's time, timer, event and queue code "
        "into a fork of Cyber RT, or upgrades an older release there.",
    )
    parser.add_argument(
        "fork", metavar="FORK", help="the directory that holds cyber/"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="only list the changes"
    )
    parser.add_argument(
        "--analyser",
        metavar="ARCHIVE",
        action="append",
        default=[],
        help="also put the analyser from this .tar.gz of tools/package into "
        f"{analyser.DIRECTORY}; give it once for each processor; later runs keep it",
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--instrument",
        action="store_true",
        help="also record the scheduler's events, every transport stage, and "
        "which messages led to which; later runs keep this",
    )
    action.add_argument(
        "--uninstall", action="store_true", help="put the stock files back"
    )
    options = parser.parse_args()
    if options.uninstall and options.analyser:
        parser.error("argument --analyser: not allowed with argument --uninstall")
    return options


def _lock(directory: str) -> Path:
    """Locks the fork against other runs until this process ends."""
    if not os.path.isdir(directory):
        raise Refusal(f"{directory} is not a directory")
    try:
        descriptor = os.open(directory, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refusal(f"another tools/install is at work in {directory}")
    except OSError:
        pass  # NFS cannot lock a directory, so the run goes on without a lock.
    return Path(directory).resolve()


def _install(
    tree: Tree,
    stock: plan.StockTree,
    checkout: Tree,
    options: argparse.Namespace,
) -> None:
    previous = stock.installed
    instrumented = bool(options.instrument)
    if previous is not None and previous.instrumented:
        instrumented = True
    style = fork.recognise(stock)
    release = Release(checkout, with_probes=instrumented)
    warnings: List[str] = []
    analyser_files = analyser.files(options.analyser, tree, previous, release.version, warnings)
    installation = plan.install(stock, style, release, instrumented, analyser_files)

    print(f"{tree.root}: {style}")
    if not _carry_out(tree, installation, options.dry_run):
        print(f"Release {release.version} is already installed.")
    elif not options.dry_run:
        was = f" over {previous.release}" if previous else ""
        print(
            f"Installed release {release.version}{was}. Commit "
            f"{ledger.DIRECTORY}/ too: it holds the files that were replaced.\n"
            "Any edits that the fork had made in those are not carried over."
        )
    if not options.dry_run:
        print(advice.next_steps(tree.root, checkout.root, style, instrumented,
                                bool(analyser_files)))
    _warn(warnings + installation.warnings)


def _uninstall(
    tree: Tree, stock: plan.StockTree, options: argparse.Namespace
) -> None:
    if stock.installed is None:
        raise Refusal(f"nothing is installed: there is no {ledger.PATH}")
    installed = tree.text(PROTO) if tree.has(PROTO) else ""
    fields = proto_fields.unmatched(installed, stock.text(PROTO))
    warnings = list(advice.stale_configs(tree, set(fields)))

    _carry_out(tree, plan.uninstall(stock), options.dry_run)
    if not options.dry_run:
        print(f"Removed release {stock.installed.release}.")
        print(advice.REBUILD_AFTER_REMOVAL)
        if fork.CMAKE_LISTS in stock.installed.added_lines:
            print(advice.REGENERATE)
    _warn(warnings)


def _carry_out(tree: Tree, work: plan.Plan, dry_run: bool) -> bool:
    """Makes the changes and lists them. Returns False if there are none."""
    changes = tree.differences(work.wanted)
    listing = []
    for path, file in sorted(changes.items()):
        verb = "change" if tree.has(path) else "add"
        if path == ledger.PATH or not path.startswith(ledger.DIRECTORY):
            listing.append(f"  {verb if file else 'remove':6} {path}\n")
    if not dry_run:
        tree.apply(changes)
        tree.remove_empty_folders(work.wanted)
    elif changes:
        listing.append("Nothing was changed: this is a dry run.\n")
    print("".join(listing), end="")
    return bool(changes)


def _warn(warnings: Iterable[str]) -> None:
    sys.stdout.flush()
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
