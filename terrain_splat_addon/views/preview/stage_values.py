"""A stage's arguments and operations as coefficients of one formula, so that changing them recompiles nothing.

With `a` the first argument and `b` the second, each result is
    linear . (a, b, a * b)  +  bias  +  (a - b) * blend . (texture alpha, vertex alpha, previous alpha, 1).
"""

from ...terrain.model.stage import Stage

Value = float | tuple[float, ...]

_LINEAR = {
    "select": (1, 0, 0),
    "select_second": (0, 1, 0),
    "modulate": (0, 0, 1),
    "modulate_2x": (0, 0, 2),
    "modulate_4x": (0, 0, 4),
    "add": (1, 1, 0),
    "add_signed": (1, 1, 0),
    "add_smooth": (1, 1, -1),
    "subtract": (1, -1, 0),
}
_VARYING = ("texture", "vertex_color", "previous")
_BLENDS = ("blend_texture_alpha", "blend_vertex_alpha", "blend_previous_alpha")


def stage_values(stage: Stage, *, has_vertex_colors: bool) -> dict[str, Value]:
    """Return the values of a stage's node group by input name. Missing vertex colours count as white."""
    constants = {"constant": stage.constant} | ({} if has_vertex_colors else {"vertex_color": (1.0,) * 4})
    alphas = {"blend_constant_alpha": stage.constant[3]} | ({} if has_vertex_colors else {"blend_vertex_alpha": 1.0})
    values: dict[str, Value] = {}
    for role, argument in ("first", stage.first), ("second", stage.second):
        constant = constants.get(argument, (0.0,) * 4)
        values[f"{role} picks"] = tuple(float(argument == name and name not in constants) for name in _VARYING)
        values[f"{role} color"], values[f"{role} alpha"] = constant[:3], constant[3]
    for part, operation in ("color", stage.color_operation), ("alpha", stage.alpha_operation):
        values[f"{part} linear"] = _LINEAR.get(operation, (0, 1, 0))
        values[f"{part} bias"] = -0.5 if operation == "add_signed" else 0.0
        values[f"{part} blend"] = tuple(float(operation == name and name not in alphas) for name in _BLENDS)
        values[f"{part} blend constant"] = alphas.get(operation, 0.0)
    return values
