"""The variants that show what each part of a method is worth."""

from dataclasses import fields, replace


def switched_off(start):
    """By name, the variants with one switch flipped, or one weight or count at its least."""
    variants = {}
    for field in fields(start.settings):
        value = getattr(start.settings, field.name)
        least = not value if field.type is bool else field.type(max(field.metadata["range"][0], 0))
        changes = {field.name: least} | ({"look_alikes": False} if field.name == "verifier" else {})
        if least != value:
            name = f"{field.name}={least}".lower()
            variants[name] = start._replace(settings=replace(start.settings, **changes))
    return variants
