"""The user's `pre_mutation(context)`, which can skip a mutant or change its test command."""

from __future__ import annotations

import runpy
import sys
import traceback
from types import SimpleNamespace
from typing import Any

from .protocol import Refusal


def consult(path: str, command: str, mutants: list[dict[str, Any]]) -> list[dict[str, object]]:
    try:
        # The hook runs in the project itself, and may import from it.
        sys.dont_write_bytecode = True
        hooks = runpy.run_path(path)
        if "init" in hooks:
            hooks["init"]()
        choices: list[dict[str, object]] = []
        for mutant in mutants:
            config = SimpleNamespace(test_command=command)
            context = SimpleNamespace(**mutant, skip=False, config=config)
            if "pre_mutation" in hooks:
                hooks["pre_mutation"](context)
            own_command = None if config.test_command == command else str(config.test_command)
            choices.append({"skip": bool(context.skip), "command": own_command})
        return choices
    except (Exception, SystemExit) as error:
        raise Refusal("hook_failed", traceback.format_exc()) from error
