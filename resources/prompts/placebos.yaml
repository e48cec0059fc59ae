# Model-written facts that should not matter, about as long as the paper's levels.
umbrella: who owns a blue umbrella
tuesday: born on a Tuesday
floor: who lives on the second floor
pens: who prefers black pens
window: who likes the window seat
surname: with a six-letter surname
kettle: with a white kettle
socks: who wears grey socks
