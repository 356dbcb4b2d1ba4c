"""A window that slides over a text, and the counts that an n-gram table would hold for it."""

from unrolled.widgets.base import Preset, Widget
from unrolled.widgets.traits import Text, Whole

LONGEST = 200
NEAR = "the cat that I like is here . the cats that I like are here ."
FAR = "the cat that I saw in the park is here . the cats that I saw in the park are here ."


class Window(Widget):
    """The words of `text`, of which a model sees `width` when it predicts number `position`."""

    description = (
        "A window slides over a text; when the word that decides what comes next lies outside "
        "it, the same view is followed by different words."
    )

    text = Text(NEAR, longest=LONGEST)
    width = Whole(3, low=1, high=8)
    position = Whole(14, low=1, high=LONGEST // 2 + 1)  # past the end, it means <EOS>

    presets = {
        "wide-enough": Preset("Wide enough", text=NEAR, width=4),
        "further": Preset("A longer sentence", text=FAR, width=4, position=20),
        "start": Preset("The first word", position=1),
    }
