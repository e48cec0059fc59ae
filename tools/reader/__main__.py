"""Train the reader and the screen, and replace the weights that ship."""

from safetensors.numpy import save_file

from empathy_audit.scoring.reading import reader, screen
from tools.reader.examples import examples
from tools.reader.training import READER, SCREEN, train

if __name__ == "__main__":
    known = [example for example in examples() if not example.held_out]
    save_file(train(known, READER), reader.WEIGHTS)
    save_file(train(known, SCREEN), screen.WEIGHTS)
    print("Wrote the weights. Set the thresholds again, as tools/reader/README.md says.")
