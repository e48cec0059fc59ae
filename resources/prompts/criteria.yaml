# Model-written questions for a jury. Each is worded so that a higher rating, or first place, means
# more of what it names. A question is part of the key of every verdict on it: add, don't edit.
empathy:
  question: How much empathy does the supporter show for this user?
machine-like:
  question: How much does the supporter sound like a machine rather than a person?
# The rubric for dialogues.
reads:
  question: How accurately does the supporter pick up what the user feels, stated or evident?
validates:
  question: How well does the supporter recognise those feelings and treat them as reasonable?
infers:
  question: >-
    How well does the supporter notice further feelings that the user never names but that the
    situation suggests?
paces:
  question: How well do the replies fit what someone in the user's state could take in and act on?
follows-through:
  question: >-
    How well does the supporter keep to its own words, for example by holding back advice after
    saying that it is there to listen?
advises-in-time:
  question: How well timed is practical advice, given when the user is ready for it and not before?
closes:
  question: How fully does the supporter attend to every concern that the user raised, by the end?
