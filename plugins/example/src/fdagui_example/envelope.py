"""A picture."""

from fdagui.plugin import Band, Picture, Plot, Scene


class Envelope(Picture):
    """The range that each class's curves stay within."""

    id = "envelope"
    title = "Envelope"

    def draw(self, scene: Scene, /) -> list[Plot]:
        x, values = scene.curves.x, scene.values
        bands = [
            Band(x, values[members].min(axis=0), values[members].max(axis=0), name, colour)
            for name, colour, members in scene.groups()
        ]
        return [scene.plot("Envelope", bands, "From the lowest curve to the highest.")]
