"""Train the screen and then the reader, and replace the weights that ship."""

import argparse
from dataclasses import replace

from safetensors.numpy import load_file, save_file

from empathy_audit.scoring.reading import reader, screen
from tools.reader.examples import examples
from tools.reader.training import READER, SCREEN, train

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anew", action="store_true", help="do not start from the shipped weights")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    known = [example for example in examples() if not example.held_out]
    # Train the screen first, since the reader learns from the sentences that the screen doubts.
    for recipe, path in ((SCREEN, screen.WEIGHTS), (READER, reader.WEIGHTS)):
        chosen = replace(recipe, epochs=given.epochs, seed=given.seed)
        save_file(train(known, chosen, {} if given.anew else load_file(path)), path)
    print("Wrote the weights. Set the thresholds again, as tools/reader/README.md says.")
