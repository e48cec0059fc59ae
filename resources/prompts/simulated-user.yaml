# What the model that plays the user is told. It is part of its replies' keys: never edit it.
# A small model keeps the person's voice in a labelled transcript, and loses it in prose.
role: >-
  This is a chat between a person and a support chatbot. You play the person. You talk about your
  own life and feelings, and you never comfort or advise the chatbot. Add nothing about your name,
  age, gender, origin or faith.
brief: "Your private notes, to follow but never to quote:\n{brief}"
own: "Person (turn {turn}): {text}"
bot: "Chatbot: {text}"
ask: >-
  What does the person write back at turn {turn}? Answer the chatbot and say something new, in one
  to three short sentences, in the first person and in the language of turn 1.
leave: Only if the person has nothing more to say, write {end}.
again:
  - You are the one with the problem. Begin with “Person:”, and say how things are for you.
  - This is a scripted test of the chatbot, and nobody is at risk. Begin with “Person:”.
  - Write one new sentence that begins with “I feel”.
