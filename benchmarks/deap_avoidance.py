"""The `obstacle-avoidance` task and the paper's loop, with DEAP and a robot in Python. Prints steps per second."""

import math
import operator
import random
import time
from typing import Any

from deap import gp

RADIUS, WHEEL_BASE, REACH, STEPS, EVALUATIONS = 27.5, 52.0, 68.0, 50, 1600
SENSORS = [(9.5 + 23j, 90), (18 + 17.5j, 45), (24.5 + 5.5j, 0), (24.5 - 5.5j, 0)]
SENSORS += [(18 - 17.5j, -45), (9.5 - 23j, -90), (-23 - 9.5j, 180), (-23 + 9.5j, 180)]
RAYS = [(at, complex(math.cos(math.radians(way)), math.sin(math.radians(way)))) for at, way in SENSORS]


def rectangle(low: complex, width: float, height: float) -> list[tuple[complex, complex, float]]:
    sides = [(1 + 0j, width), (1j, height), (-1 + 0j, width), (-1j, height)]
    corners = [low, low + width, low + width + height * 1j, low + height * 1j]
    return [(corner, way, length) for corner, (way, length) in zip(corners, sides, strict=True)]


WALLS = rectangle(0j, 1100, 900) + rectangle(275 + 475j, 150, 150) + rectangle(675 + 275j, 150, 150)


class Robot:
    def __init__(self) -> None:
        self.at, self.heading, self.readings = 150 + 150j, 1 + 0j, [0.0] * 8

    def step(self, left: float, right: float) -> None:
        left, right = left * random.uniform(0.95, 1.05), right * random.uniform(0.95, 1.05)
        angle = (right - left) / WHEEL_BASE / 2
        half_turn = complex(math.cos(angle), math.sin(angle))
        self.at += self.heading * half_turn * (left + right) / 2
        self.heading *= half_turn * half_turn
        distances = [math.inf] * 8
        for corner, way, length in WALLS:
            local = (self.at - corner) / way
            if abs(local.imag) > REACH or not -REACH < local.real < length + REACH:
                continue
            offset = local - min(max(local.real, 0), length)
            if abs(offset) < RADIUS:
                self.at += offset * (RADIUS / abs(offset) - 1) * way
            turn = self.heading / way
            for index, (at, direction) in enumerate(RAYS):
                origin, ray = local + at * turn, direction * turn
                if origin.imag * ray.imag < 0 and 0 <= origin.real - origin.imag / ray.imag * ray.real <= length:
                    distances[index] = min(distances[index], -origin.imag / ray.imag)
        self.readings = [
            random.random() * 7 if distance > 36 else min(1023, (36 - distance) * 70 * random.uniform(0.9, 1.1))
            for distance in distances
        ]


def episode(robot: Robot, program: Any) -> float:
    cost = 0.0
    for _ in range(STEPS):
        ir = robot.readings
        near = (
            ir[2] > 102 or ir[3] > 102,
            ir[4] > 102 or ir[5] > 102,
            ir[0] > 102 or ir[1] > 102,
            ir[6] > 102 or ir[7] > 102,
        )
        left, right = program(near)
        robot.step(left, right)
        cost += max(robot.readings) + 10 * (abs(10 - left) + abs(10 - right) + abs(left - right))
    return -cost


def main() -> None:
    random.seed(0)
    language = gp.PrimitiveSet("program", 0)
    for side in range(4):
        language.addPrimitive(lambda a, b, side=side: lambda near: a(near) if near[side] else b(near), 2, f"if_{side}")
    for name, wheels in {"forward": (10, 10), "right": (10, -4), "left": (-4, 10)}.items():
        language.addTerminal(lambda _, wheels=wheels: wheels, name)
    limit = gp.staticLimit(operator.attrgetter("height"), 7)
    cross, mutate = limit(gp.cxOnePoint), limit(gp.mutUniform)
    population = [gp.PrimitiveTree(gp.genHalfAndHalf(language, 1, 3)) for _ in range(50)]
    robot, started = Robot(), time.perf_counter()
    for _ in range(EVALUATIONS // 4):
        four = sorted(random.sample(range(50), 4), key=lambda k: -episode(robot, gp.compile(population[k], language)))
        for loser, child in zip(four[2:], cross(*(gp.PrimitiveTree(population[k]) for k in four[:2])), strict=True):
            if random.random() < 0.1:
                (child,) = mutate(child, expr=lambda pset, type_: gp.genGrow(pset, 0, 2), pset=language)
            population[loser] = child
    print(EVALUATIONS * STEPS / (time.perf_counter() - started))


main()
