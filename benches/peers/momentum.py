"""Runs Momentum's Gauss-Newton solver for the `dls-humanoid` row.

The first line of input is the rig and its cases, as JSON. Each later one is `solve FIRST END` or
`answer CASE`, and gets one line of JSON back.
"""

import json
import sys
from importlib.metadata import version
from typing import Any

import numpy as np
from pymomentum import geometry, solver2

# Momentum stops on a small gain, and knows no tolerance. These are the quickest settings that were
# found to meet the row's.
ITERATIONS = 2
REGULARIZATION = 1e-4
ROTATION_WEIGHT = 0.05

# Three translations, three angles and a scale.
CHANNELS_OF_A_JOINT = 7


def floats(numbers: list[float]) -> Any:
    return np.array(numbers, dtype=np.float32)


def character_of(rig: dict[str, Any]) -> Any:
    unturned = floats([0, 0, 0, 1])
    skeleton = geometry.Skeleton(
        [
            geometry.Joint(name, -1 if parent is None else parent, unturned, floats(offset))
            for name, parent, offset in rig["joints"]
        ]
    )
    parameters = rig["parameters"]
    shape = (CHANNELS_OF_A_JOINT * len(rig["joints"]), len(parameters))
    matrix, limits = np.zeros(shape, dtype=np.float32), []
    for index, parameter in enumerate(parameters):
        matrix[CHANNELS_OF_A_JOINT * parameter["joint"] + parameter["channel"], index] = 1
        if parameter["range"]:
            limits.append(geometry.ParameterLimit.create_minmax(index, *parameter["range"]))
    names = [f"p{index}" for index in range(len(parameters))]
    transform = geometry.ParameterTransform(names, skeleton, matrix)
    return geometry.Character("humanoid", skeleton, transform).with_parameter_limits(limits)


def solver_for(character: Any, goals: list[Any]) -> Any:
    positions = solver2.PositionErrorFunction(character)
    rotations = solver2.OrientationErrorFunction(character, weight=ROTATION_WEIGHT)
    for joint, position, rotation in goals:
        positions.add_constraint(joint, target=floats(position))
        rotations.add_constraint(floats(rotation), joint)
    errors = [positions, rotations, solver2.LimitErrorFunction(character)]
    options = solver2.GaussNewtonSolverOptions()
    options.min_iterations = options.max_iterations = ITERATIONS
    options.regularization = REGULARIZATION
    return solver2.GaussNewtonSolver(solver2.SkeletonSolverFunction(character, errors), options)


def main() -> None:
    rig = json.loads(sys.stdin.readline())
    character = character_of(rig)
    solvers = [solver_for(character, goals) for goals in rig["goals"]]
    starts = [floats(start) for start in rig["starts"]]
    answers = starts.copy()
    print(json.dumps(version("pymomentum-core")), flush=True)
    for line in sys.stdin:
        command, *cases = line.split()
        if command == "solve":
            for case in range(int(cases[0]), int(cases[1])):
                answers[case] = solvers[case].solve(starts[case])
            print("null", flush=True)
        else:
            print(json.dumps(answers[int(cases[0])].tolist()), flush=True)


if __name__ == "__main__":
    main()
