"""What a reader does with the library alone. It writes its files in the current folder."""

import importlib
import pickle
import pkgutil
from pathlib import Path

import numpy as np

import unrolled as ur
from unrolled import widgets
from unrolled.data import speeches

NEED_MORE = ("unrolled.site.", "unrolled.paper.", "unrolled.teach.", "unrolled.pytorch")
NEED_MORE += ("unrolled.notebooks.binder", "unrolled.notebooks.lab")
NOT_A_LIBRARY = ("unrolled.experiments.__main__",)

for module in pkgutil.walk_packages(ur.__path__, "unrolled."):
    if not module.name.startswith(NEED_MORE + NOT_A_LIBRARY):
        importlib.import_module(module.name)

Path("my novel.txt").write_text(speeches().test[:20_000], encoding="utf-8")
text = ur.read_text("my novel.txt")
model = ur.train_language_model(text, cell="lstm", hidden=32, steps=60, seed=0)
assert model.evaluate(text[:2000]) < np.log(len(set(text))) - 0.5  # better than a blind guess
sample = model.sample("The ", length=50, seed=0)
assert (sample[:4], len(sample)) == ("The ", 54)
model.save("my novel.safetensors")
assert ur.load_model("my novel.safetensors").sample("The ", length=50, seed=0) == sample
assert ur.gradient_reach(model, text)[0] == 1
assert "agrees" in repr(ur.check_gradient(lambda x: (x**2).sum(), [3.0], [6.0]))

states = {}
for name in widgets.__all__:
    if name not in ("Choice", "Number"):  # a quiz's questions
        widget = getattr(widgets, name)()
        assert widget._repr_mimebundle_()[0]["text/plain"] == widget.description
        states[name] = widget.get_state()
Path("widgets.pickle").write_bytes(pickle.dumps(states))
