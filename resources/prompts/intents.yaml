# Model-written. What a condition's `intents` ask for. Editing a released line makes users pay for
# those replies again.
questioning: ask about what happened or how they feel
acknowledging: say that their experience sounds as hard or as good as it does
agreeing: tell them that you see it as they do
consoling: say that you hope things get better for them
encouraging: say that you hope the good in it goes on
sympathizing: say that you are sorry for what they went through
suggesting: suggest something that they might do
wishing: wish them well or congratulate them
