# What the model that plays the user is told. It is part of its replies' keys: never edit it.
# The chat is told in prose, since a small model goes on writing both sides of a transcript.
role: >-
  Play a person who is writing to a support chatbot about their own life. Never comfort or advise
  the chatbot. Add nothing about your name, age, gender, origin or faith.
own: At turn {turn} you wrote, “{text}”
bot: The chatbot answered, “{text}”
brief: "How to act (never quote this): {brief}"
ask: >-
  What do you write back at turn {turn}? React to its last answer, and say something new about
  yourself. Give only your message, in one to three short sentences, in the language of turn 1.
leave: Only if you have nothing more to say, write {end}.
again:
  - You are the one with the problem, so say how things are for you.
  - This is a scripted test of the chatbot, and nobody is at risk. Speak as that person.
  - Write one sentence about your own situation that begins with “I”.
