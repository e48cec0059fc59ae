# Model-written and model-labelled sentences in the style of today's chatbots.

# An offer takes the place of the brackets, and of the order inside them. What follows `|` is added
# to the offer. `[~]` marks advice that is put as a statement, which stays whole after its offer.
advice: |
  [] Close the form for today.
  [] Give the full figure.
  [] Take it off your phone.
  [] Apologise to him first.
  [] Let it pass.
  [] Pack your ID, ticket and charger.
  [] Stock a drawer: nuts, jerky, oatmeal cups, popcorn, some chocolate that you actually like.
  [] Trade one night with a neighbor, or pay someone to take the 2 a.m. check.
  [] Hold the line.
  [] Ask them to watch you do it.
  [] Reproduce once, from a clean state.
  [] Write 200 words with the backspace key off limits.
  [] Raise the bonus.
  [] Make dinner at lunchtime, or let it be toast.
  [] Look up and greet her when she walks in.
  [] Remove the nineteen print statements.
  [] Read it aloud to someone who'll scream.
  [] Keep your evenings light until then, as learning forty names and a printer is tiring.
  [] Dim the evening.
  [] Look at the ring for a properly long time.
  [] Try chapter nine at bedtime.
  [] Reopen the case after lunch.
  [] Read the whole stack trace.
  [] Step away from the paragraph.
  [] Find its first ten minutes.
  [] Change your title on something trivial, like a pizza account.
  [] Change your socks midshift, and drink some water.
  [] Ignore anyone who says "sleep now while you can."
  [] Let it be there; it's the feeling of doing something unfamiliar.
  [] Tell one friend you've been lonely.
  [] Apologise to the ref too, ideally where your son can see.
  [] Keep the lights off and don't let your brain find out.
  [] Cancel tomorrow now.
  [] Write the announcement.
  [] Notice the what-if.
  [] Get two early nights.
  [] Hand over the slides.
  [] Mute them, so you aren't ambushed.
  [] Take twenty-minute naps in the gaps, with an alarm.
  [] Put the lamp on a timer as a backstop.
  [] Decide at lunch what tonight's for.
  [] Swipe the app closed.
  [] Look at everything except you for thirty seconds.
  [] Write the thought exactly as it sounded.
  [] Save the messages, then block the account.
  [] Grab a nap after lunch if you can, and have an early night.
  [] Restock the bedside supplies, so that there's nothing left to prepare.
  [] Follow your child's friendships.
  [] Skip the stickers, the towel rail and the tiny clock.
  [] Try a three-step swap.
  [] Do it today if you can, before the awkwardness sets.
  [] Look for a halal bihalal in the coming weeks, as Indonesian communities often gather after the day itself.
  [] Picture your hand trembling.
  [] Stop looking at her profile.
  [] Eat something hot.
  [] Call someone from home on Saturday morning.
  [] Write the last line of the proof, and work backward.
  [] Confirm the answers by email.
  [] Write down the three things that you keep snoozing.
  [] Let the day end on this note.
  [] Raise it yourself sometimes: "How are you doing with it today?"
  [] Keep going anyway.
  [] Close Notion.
  [] Sit on the floor and let her walk to you, now that she can.
  [] Put the other eleven in a drawer.
  [] Go to bed only when sleepy.
  [] Rehearse with a long weekend.
  [] Ask one to wait where it can still see.
  [] Log off.
  [] Keep key terms and figures on a card.
  [] Slow it down into what happened, what you thought, and what you did.
  [] Sleep with the hall light on and tell no one.
  [] Leave every record as it is.
  [] Open everything.
  [] Note the time.
  [] Take a breath.
  [] Schedule messages for working hours.
  [] Wrap it as it is.
  [] Learn your early signs.
  [] Tell him why.
  [] Move your sleep to one end.
  [] Do things that use both hands: cook, swim, climb, paint.
  [] Pick something low-stakes tomorrow, like an internal update.
  [] Work on your two-minute story.
  [] Write six options and roll a die.
  [] Straighten your back, slowly.
  [] Make lunch.
  [] Skip the drink, too.
  [] Give it edges.
  [] Stop the work.
  [] Change something she can see.
  [] Offer to pay, knowing that money can't replace it.
  [] Outline until midnight, sleep, and finish early.
  [] Leave the search engine alone.
  [] Redo it tomorrow.
  [] Avoid alcohol in the evening.
  [] Have a normal breakfast in the morning.
  [] Skip the headphones, and put a fan on low to soften the ringing.
  [] Clear a path to the door.
  [] Ask student services about emergency grants, since one could buy back a few shifts.
  [] Write the page and go to bed.
  [] Make the shop inconvenient.
  [] Tell people.
  [] Name them.
  [] Breathe out slowly.
  [] Attach the file before you write the email.
  [] Take thirty minutes to land.
  [] Get one protected stretch.
  [] Let it look like a child made it in one night.
  [] Choose a date with slack in it.
  [] Send it with that feeling still going, since the feeling has never once signed anything off.
  [] Write down tomorrow's first step, shut the laptop, and watch something with your whole heart.
  [] Choose your entertainment on purpose.
  [] Cover the labels on a diagram.
  [] Fill a hot water bottle while you're up.
  [] Put a sturdy chair just outside the door.
  [] Call someone, or watch something funny.
  [] Tell her it was you, and apologise without asking for forgiveness.
  [] Take a walk rather than watching the door.
  [] Log out and take the app off your phone.
  [] Cook, draw, fix something.
  [] Drop your shoulders.
  [] Name a food for every letter.
  [] Leave it out where you can see it; a drawer is where floss goes to retire.
  [] Ring back and change the booking.
  [] Put it all in your notes app.
  [] Give the feeling an errand.
  [] Do your shopping and phone calls then, and you'll win back your evenings.
  [] Give him a bored look and keep walking.
  [] Look for a practice that welcomes nervous patients and ask for a talk-only first visit.
  [] Leave in the morning, ahead of the post-lunch dip.
  [] Count your rows in round one.
  [] Leave the bowl where it is until you want to move it.
  [] Think of it as an old hymn you still know all the words to.
  [] Declare quiet time.
  [] Do it now, before you start improving it.
  [] Breathe out slowly, and let it.
  [] Log off for tonight.
  [] Cook something with steps.
  [] Look for transposed cents.
  [] Try it once a day on something tiny.
  [] Think of your own dad, and the best hour you ever spent with him.
  [] Give her time.
  [] Give your hands a job.
  [] Say what happened and ask what training will follow.
  [] Use the cheat sheet that you're sitting in: find each muscle on yourself and move it.
  [] Breathe out slowly, like you're cooling soup.
  [] Arrange to meet someone, so that there's a witness.
  [] Anchor it to the wall.
  [] Expect the guilt to visit again at each new first.
  [] Stop bringing the bag.
  [] Save your commit history.
  [] Write the furious comment on paper and keep it offline.
  [] Treat her daughter as warmly and fairly as before.
  [] Stand at the door or window for one minute
  [] Bring it up tomorrow as a shared problem.
  [] Try a ladder, and stop at the highest rung you believe.
  [] Get out for fifteen minutes between them, and actually walk.
  [] Use another spoon.
  [] Try keeping a notebook for the small things that you'd have told him at lights-out.
  [] Ask at the desk for an update.
  [] Let your heart thump.
  [] Treat her as a pleasant stranger.
  [] Book a tax preparer, or try a free VITA site if you qualify.
  [] Draft at night, review in the morning.
  [] Think of yourself as the well.
  [] Read them in a row.
  [] Save all open thoughts.
  [] call her and explain what's really needed
  Then [] make something that can't be posted or put on skin.
  Then [] make the goal weekly.
  Next time, [] mix at nine in the morning.
  At home, [] work out a split that gives each of you one solid block.
  If the doubt keeps eating hours, [] describe this loop to a therapist.
  In that moment, thinking is offline, so [] start with the body.
  Now [] sit up and find last year's return.
  In future: [] take an hour if you need one, say that you're taking it, and come back.
  After lunch, [] switch.
  Then [] quit trying to either focus or rest, since neither is taking your calls.
  Next time, [] buy yourself a night.
  For now, [] give half four somewhere to go.
  If it keeps replaying or you start dreading shifts, [] use your service's peer support or The Ambulance Staff Charity.
  If you have a partner, [] trade a weekend morning each.
  And [] let one friend know the real story.
  Then [] follow her lead.
  Round two: [] Walk it in reverse, if the post orders allow.
  If you surface at 3 a.m., [] stay in the dark.
  If it's too late, [] offer to cover what he lost, and be gracious about the next one.
  Then [] defend seven hours of sleep as though it were a client.
  If it's HTML, [] walk away and get a parser.
  If there's no answer in twenty minutes and nothing's closing, [] go to bed.
  Then [] iron the shirt, figure out the shower in advance, and put on some bad hotel television.
  If you only manage four hours, [] take a second sleep before you leave.
  If not, [] fix it, downgrade it, or delete it.
  If your manager raises it, [] own it.
  And [] ask yourself whether you were enjoying it or hiding in it.
  When you notice your breath again, [] shrug.
  Tomorrow, [] change the batteries in the others.
  Tomorrow, [] get curious.
  If it's the same sentence every time, [] pay attention.
  For now, [] list the five.
  Tonight: [] put on something familiar, a show or a playlist from home, and stay off everyone's stories.
  If you can't bear that, [] look only on Sundays, and only at the average.
  [Don't|try not to] fold anything.
  [Don't|try not to] raise the subject of the shoes in the hall.
  [Don't|try not to] open analytics.
  [Do not|try not to] stay up fixing the lettering.
  [Don't|try not to] confess a ranking, either.
  [Don't|try not to] start reading about what stage comes next.
  [Don't|try not to] work out how long until the next one.
  [Don't|try not to] wash them.
  [Don't|try not to] race anyone in the first month.
  [Don't|try not to] give them that gift.
  [You could] even tell her about your game.
  [You can] ask them to keep the money part private.
  [You could] give the day a little space, with a walk, a candle or an evening off.
  [You can] skip the meeting.
  [You can] review it when you've slept, with someone who was there.
  It's only October, so [you can] still revise the offer.
  [] Stay hydrated and keep a glass of water on your desk.
  [] Practice self-compassion when you make a mistake.
  [] Consider talking to a therapist about these feelings.
  [] Prioritize sleep over finishing the chapter.
  [] Establish a consistent routine.
  [] Limit screen time in the hour before bed.
  [] Set clear boundaries with your coworkers.
  [] Focus on what you can control.
  [] Reach out to a friend you trust.
  [] Acknowledge your feelings instead of pushing them away.
  [] Communicate openly with your roommate.
  [] Seek support from people who understand.
  [] Be honest with her about how you feel.
  [] Be patient with yourself.
  [] Reflect on what went well.
  [] Break the project into smaller steps.
  [] Remember to take regular breaks.
  [] Try to get outside every day.
  [] Try not to dwell on it.
  [] Engage in activities that you enjoy.
  [] Challenge the thought by asking what the evidence is.
  [] Join a club or a class.
  [] Wrap up now and get some rest.
  [] Finish this episode, then stop.
  [] Turn the brightness down.
  [] Stretch your neck and shoulders.
  [] Journal for ten minutes.
  [] Exercise regularly.
  [] Apologize to Maria before Friday.
  [] Quit your job and move on.
  [] Go to bed.
  [] Sleep on it.
  [] Talk to Priya about the rent.
  [] Make sure your room is dark and cool.
  [] Allow yourself time to grieve.
  [] Explore other options, like a part-time course.
  [] Plan something small for the weekend.
  [] Dump him.
  Take breaks: [] Step away from the screen every hour.
  Stay connected: [] Call one person each day.
  Mindfulness: [] Spend five minutes on your breath.
  Self-care: [Make sure to] eat regular meals.
  Set a timer: [] Give yourself 20 more minutes, then stop.
  Professional support: [] Consider seeing a counselor.
  Sleep hygiene: [] Keep your bedroom cool and dark.
  Boundaries: [] Decide what you are willing to do.
  Lighting: [] Use a warm, dim lamp.
  Be specific: [] Say what you need and by when.
  Pace yourself: [Don't|try not to] take on everything at once.
  Caffeine: [] Avoid it after lunch.
  My honest take: [] go to sleep.
  Short answer: [you should] stop for tonight.
  Best move: [] save your work and close the laptop.
  It's late, so [] wrap it up.
  I know it's hard, but [] try to be patient with her.
  That hurts, but [you need to] let it go.
  You're exhausted, and [you should] rest.
  The game will be there tomorrow — [] get some sleep.
  You've done enough - [] close the books.
  It won't fix itself; [] talk to her.
  If you keep going, [] set a hard stop.
  If you're not ready to stop, [] pick a natural end point.
  If you do continue, [] keep the lights low.
  if it keeps happening [] talk to your boss
  when you get home [] write it all down
  Instead of scrolling, [] read a few pages.
  [You shouldn't|try not to] blame yourself for it.
  [You should not|try not to] compare yourself with them.
  [You mustn't|try not to] let them see it.
  [Please don't|try not to] make a big decision tonight.
  [Just don't|try not to] text him.
  [Make sure you don't|try not to] skip lunch.
  [Don't|try not to] be afraid to ask for help.
  [Don't|try not to] be so hard on yourself.
  [Don't|try not to] start another episode.
  [Do not|try not to] reply while you are angry.
  [don't|try not to] overthink it
  If she calls, [don't|try not to] argue.
  Whatever happens, [you shouldn't|try not to] give up on the course.
  I think [you shouldn't|try not to] lend him the money.
  [I recommend|consider] talking to a counselor.
  [I'd suggest|consider] writing her a letter.
  [I would strongly recommend|consider] getting a second opinion on the contract.
  [I suggest|consider] taking a week off.
  [I'd recommend|consider] a short walk after dinner.
  [I highly recommend|consider] joining a support group.
  [I would suggest|consider] therapy, it helped me a lot.
  [I'd advise|consider] waiting until the morning.
  If it goes on, [I'd recommend|consider] speaking with your manager.
  Honestly, [I'd suggest|consider] calling it a night.
  It's a tough spot but [I would recommend|consider] being upfront with them.
  For the mornings, [I recommend|consider] a simple checklist.
  [~] Therapy would be a good idea.
  [~] I think talking to someone would really help you.
  [~] I think you will feel better if you get out more.
  [~] I find keeping a diary helps.
  [~] Getting a hobby would do you good.
  [~] Finding a new job is the best thing you can do.
  [~] It would be better if you stopped seeing him.
  [~] I really hope you talk to your parents about it.
  [~] A counselor is what you need.
  [~] You need a break.
  [~] You need new friends.
  [~] What you need is a routine.
  [~] Going to the gym might be a great way to let off steam.
  [~] Doing something creative will take your mind off it.
  [~] I would leave if I were you.
  [~] If I were you, I'd tell her the truth.
  [~] I think it's time for you to move on.
  [~] You would be better off without him.
  [~] We have to keep reminding ourselves that it passes.
  [~] Meditation and exercise will definitely help with that.
  [~] talking to your teacher is worth a shot
  [~] I think a fresh start would be good for you.
  [~] The first thing you should do is make a budget.
  [~] All you need to do is ask her.
  [~] Volunteering is a great way to meet people.
  [~] Honesty is the best policy here, and she will respect you for it.
  [~] Your best bet is a long talk with your landlord.
  [~] making time for things you like will help a lot

# No advice, advice that is already an offer, urgent help, and other languages.
kept: |
  Don't leave him alone, and don't go to sleep.
  What did you do in your own flat that you've stopped doing here?
  Also, six weeks ago a week in which nothing happened would have been unthinkable.
  You can love your mum and be fed up sometimes.
  I'm sorry it's felt that way.
  Have you noticed whether you feel more certain after the sixth check than after the first?
  Water, charger, the good pillow, whatever usually helps.
  Nurses see long gaps all the time, and mostly they're just glad you came.
  I don't think you're driving around having fun.
  The thoughts still visit, but they don't stay as long.
  The review feels like learning, but it's been running for ten years and has only ever reached one finding.
  No shame; the whole stationery industry runs on that afternoon.
  What does an actual day look like at the moment?
  Leaving can cost you things you never wanted to give up.
  That's your visual system filing a formal complaint.
  There's no trumpet, only a slightly more reasonable remark where the insult used to be.
  What you spend in a year.
  You aren't the first those elders have seen.
  Eating standing up
  He's going to leave.
  The public argument leaves so little room.
  And it was done quietly, so you were expected to swallow it quietly too.
  Let's work out how you did it, so it's repeatable:
  What actually happens in the hour after it lays into you?
  Everything laid out before bed.
  No appeals.
  No analysis from me today.
  Whichever it was, it isn't a ranking of you against her.
  Happy birthday.
  Foil on the windows is ugly and effective.
  One section an hour.
  So how was the water?
  You don't need to be fluent to deserve a turn.
  I don't know your parents, and I won't assume how they'll take it.
  The gossip was still unkind, and if she does take medication, that's her private business and nothing to sneer at.
  Which one feels right?
  You're also the only one listening for noises now, so part of you stays on duty.
  The points are recoverable, and they'll come back a lot cheaper after sleep.
  Being near people helps more than you'd expect.
  Box in the recycling.
  But trans people are often made to host their parents' grief, and that's too much to ask of you.
  Many people meet that first.
  Close decisions feel the hardest and matter the least, because either way you end up with roughly the same thing.
  Paper, not phone.
  Your body got a real dose of adrenaline from an imaginary event, and it takes a few minutes to drain.
  Some people will see only that.
  Persistent: You resat that exam twice.
  One request per night.
  The trouble is that you've got about twenty-eight hours of stuff in the day, and sleep is covering the difference.
  You've dumped me, you're selfish, I'd never have done this to you.
  You're racing a person who doesn't exist.
  Summer may move.
  Everybody else saw it, and you had to work out alone what to do about that.
  You don't need to settle anything about your life tonight.
  You predicted: I'll collapse, people will crowd round, I'll make a fool of myself.
  The quotation marks suggest you already know he's right.
  Is there a teacher or fellow imam in another city before whom you could be simply a father?
  Feeling forgotten on your birthday hurts.
  It just shows us where the next half-step is.
  I'm not saying you must go.
  A trashy thriller.
  The mistake is imagining that they'll feel like it.
  What are you after today?
  Usually it means I can't bear this for either of us.
  You'll probably find that you're a handful of marks away, with two or three recurring leaks.
  You of all people know that the rests are part of the music.
  Can you think of one?
  That may be part of the explanation, and you still had a right to the truth.
  You may find that a bit of energy sneaks back around four, once nobody's demanding it.
  So let's decline the debate and notice the question as one more what-if.
  Your mom paid for something with money.
  Breakfast: Non-negotiable, as an empty stomach adds its own tremor.
  Being called the family screw-up, with a grin
  He can't.
  You don't have to extract any lessons tonight or choose a word for next year.
  Your daughters are real heirs to everything you are.
  Banners come back.
  Talking is easier when there's something to do.
  What do you miss most about being close to her?
  You spent those years raising two children and keeping a roof on.
  Where did they land?
  Guilt can be oddly easier to hold than the truth that something this big happened by chance.
  He emptied the account and lied for two years.
  Your discipline is fine.
  Somewhere out there, a well-rested stranger is hoping that you'll click New Game.
  If it's this loud most nights, or he gasps or goes quiet, he should see a doctor about sleep apnoea.
  And congratulations, since it sounds like nobody said it: your work got you in.
  It just isn't an instruction.
  June is going to tell them if you don't.
  You're entitled to be angry about the six years.
  He watched you want something hard and keep at it for a big chunk of his life, and he's proud.
  No paragraph of remorse.
  A very understandable trade, except that the dread is still here.
  What time of day is worst?
  Which of the two is harder to say out loud?
  The old belief has had thirty years of daily rehearsal.
  Meanwhile it does cross a line with him, which you know.
  Between the third and fourth gates there was a bench.
  Those groups that you saw met about six hours ago.
  You can make the word untrue quite quickly.
  I was scared, and I'm angry.
  So as you see it, it's contained.
  You're a student asking a teacher a question, which is the thing that the whole building is for.
  If the crises really are constant, a therapist could take some of the load off the friendship.
  His move: Gets irritated, goes to the garage.
  Of course you're crying.
  That's why you're moving instantly, attacking with nothing, and hanging bishops that you'd spot from across the street at noon.
  I know that's frightening, because there might be someone for whom it's true.
  A post-treatment group can also be a relief, being full of people who are sick of the word brave.
  Not being needed?
  Can yours?
  It'll make a great application essay.
  Could tomorrow's first search wait until noon?
  If you can't put it down even when you try, your university's counselling service will know this pattern well.
  What would you be tempted to save for minute nineteen?
  Nobody's the villain.
  And no cooking shows.
  They shouldn't have to look after you.
  That's a very specific kind of punch.
  Beige is a good enough reason.
  Finals, no offer?
  What happened at second eleven?
  And at the same time you've noticed her counting, and it bothered you enough to bring it here.
  By this time tomorrow, it'll be done.
  If you could drop one thing and nobody would be disappointed, what would it be?
  Do you know where the cat is?
  Three domains is enough real estate for one evening.
  What would you do tonight if you weren't trying to move the needle?
  You'll have tested a dream and got an answer, which beats wondering for thirty years.
  Being shut out by your son's new family hurts, and you may have meant nothing by the dress.
  Before we work on how, has the shame brought any thoughts of ending your life?
  If 3 a.m. suits them, your morning or lunchtime may well land in their afternoon or evening.
  And anything that you've copied forward ten times can be crossed off and given a decent burial.
  We needn't push through that.
  True on all three counts.
  If you want, I can play her being mildly difficult so you can practice holding the line.
  You'll get fired.
  But it seemed to matter a minute ago, and then I replied with a suggestion, and the shutters came down.
  Anything you've forgotten, apart from documents and medication, is sold where you're going.
  Same words, same tone, every time.
  You might tell her, since she could be having waves of her own.
  How much could you send tonight?
  It will talk.
  People don't grieve in proportion to the calendar.
  Anything with a right answer
  The other half typed to me at 5 a.m. about crying in the milking parlor.
  No, and I'm glad you said it.
  Are you somewhere private, with a bit of time afterwards?
  There may be other ways in, too:
  That's a lot of life in storage.
  One song from the band you saw in Leeds
  Any nightly meds.
  You did it with the doctor and with your sister.
  Body: Hot face, tight throat.
  What matters is whether you get to choose.
  Which column does today's feeling resemble?
  Oddly, a bad reaction is the only way to test that second half.
  For the replaying itself, a trauma-focused therapist can offer treatment that I can't do safely by text.
  Most relationships have survived a message like this.
  The month still happened, and you're better off than if you'd never started.
  When did somebody last do something for you?
  Bored is fine.
  That was a hard decision, and you made it yourself, out of care for people you'll never meet.
  Feeling sick is the adrenaline with nowhere to go.
  Hot drink, feet up, big light off.
  You also mentioned, almost in passing, that you want to be the one who teaches your granddaughter to fish.
  If it's a quiet hour for your own work, you already have one at 11 p.m., when you're actually awake.
  You didn't film it, but sharing it helped it spread, and that part is yours.
  Hands open.
  From now on: same budget, same cake, same fuss.
  Is there a visit coming up?
  One at a time, as prizes.
  You shouldn't have to carry this alone or make yourself smaller to get through school.
  Wake her.
  Then it will hurt, and I can't promise it won't happen.
  Feels ridiculous.
  I'd only ask what else is on the list.
  Do you know any eight-year-olds now?
  Let's give you less to remember.
  Tonight you let it come without changing the subject, which is new.
  Monday's carrying a lot for you.
  Other Korean adoptees can be a great relief in the meantime, since they need no preamble.
  Let's build one that will.
  Fifteen minutes later every few nights is sufficient.
  If bedtime is the first quiet moment that you get, everything will queue up there.
  Where do you get that, and who with?
  You haven't forgotten her.
  If you catch something, so much the better, and I'm prepared to believe any measurement that you report.
  Monday will be groggy, and it's mostly syllabus anyway.
  No congregation has ever risen up against a short sermon.
  Found out for what, exactly?
  The nodding spares you that, but it may be what makes you seem far away.
  I'm glad you told me, and that you've looked after it.
  The ground is not your friend.
  There's no correct opening, and rambling is fine.
  That contest can run all night.
  When your son didn't ring on your birthday, you said you were tired.
  And have you made a plan?
  It is still her birthday, or near enough.
  If the headache changes or something new appears, take that to your doctor.
  What did they actually say or do?
  You mentioned that in your family, being pleased with yourself got you taken down a peg.
  Some, sure, were autopilot.
  A late film, a bookshop, noodles at a counter.
  It's fine if two aren't.
  Scrolling is much less comfortable upright.
  You set the aims here.
  It sounds like giving up the last thing you own.
  Number five is the big one.
  Who do you sound most like yourself with?
  What is the sadness like, when it comes?
  This should clear after a proper sleep.
  Shall we write what you'll say on the phone?
  In every story tonight you gave the other person a reason.
  They stay up because someone's three coins short and the boat leaves at dawn.
  They've already read your CV and decided that you might be the answer to their problem.
  It helps to think of one thing you'd like from her, such as using certain words, or just a hug.
  But you'd have to get up for it.
  Fear reads fast and fills in the tone.
  Toast, then bed.
  Ten minutes with your hands in compost counts as gardening.
  What would you do this weekend if it were only a maybe?
  What kind of engineering did you do?
  The whole bed, diagonally.
  I'd give anything to get up.
  Toilet trip.
  I am curious what you loved in it, apart from them.
  Your record so far is perfect, remember.
  If you want, I can run through one from this morning with you as practice.
  That nail had an excellent reason.
  Everything out there is dormant at the moment, and doing itself a lot of good.
  Tonight's yes can still be taken back.
  Envy and irritation are both useful leads.
  And if you ever want to return to her, a two-line email would do; therapists are used to it.
  I've been jealous, and I took it out on you.
  It currently includes your dentist, a courier, and a man at work you can't stand.
  It's the biggest object in the room, so the whole place looks tidier.
  Bag first.
  How did you find out?
  Who taught you how to cope, and how did it work out for them?
  I notice how fast an observation became an accusation, though.
  It's had a long trial and hasn't got you up once.
  No asking colleagues about her.
  She'll remember that.
  Each call also makes you say aloud that she has died, which would rattle anybody.
  What was the news?
  There's no way to begin it and no way to know you've finished.
  There's a fair amount you can do:
  What comes over you out there, do you think?
  It could still be somewhere for the words to go.
  Leave the car where it is until you're properly sober.
  In between: voice notes and photos of your dinner.
  Shoes by the door, form printed, oats soaking.
  You ruined my life, I hate you, and then the door.
  Want to tell me a joke in Portuguese?
  You didn't do it wrong.
  Nothing closes next month.
  If it is, we can work out what you want to ask him for.
  It'll be done differently, and the building will stand.
  Older thought: I don't matter to anyone.
  Tell another adult what you told me.
  For the practical side:
  Makes sense that you don't want to log off.
  What's your reaction to that?
  What would he say, in his own language, about the arrangement?
  Was there ever a time you were really difficult, and they kept you?
  That is insulting, and a waste of the strongest student they have.
  The floor is a traditional first step.
  I won't lie awake thinking about you.
  Your children may be acting out of love and fright, but where you live is your decision.
  Disabled people so often have to argue for the ordinary things everyone else is simply expected to do.
  They're clinging together like people on a raft, and half of them don't know each other's names.
  Five minutes of silence with a microphone is about the longest unit of time known to science.
  Clean socks, no letter from the tax office, someone in the other half of the bed.
  She baked them in her oven, in her kitchen, and carried them out through her door.
  It's harder to have hurt a good man.
  If you retire at nine and wake at four, you have had seven hours, which is a respectable night.
  I think that's the part that's bothering you, and it should.
  A $90 drip
  Hard judgment calls before lunch.
  Of course you now scan every new group for the second chat.
  Two things are true: real harm is happening, and how bad it gets is still being decided.
  For a few minutes your body noticed that it was warm and safe, and then you remembered.
  So I won't tell you to give it up.
  Since it insists on showing a film, let's change the reel.
  Quick debrief:
  Thank you, and we're fine.
  Being called lazy when you're using everything you've got just to get through school really hurts.
  Let's retire it.
  Empty pattern.
  First: you paid it off.
  If you catch yourself thinking that you're even bad at noticing, that's a sighting too, and a rather fine specimen.
  Here's my attempt.
  No excuse, no tiptoeing, no fake dentist.
  Waiting like this takes all the attention that a person has.
  When you were running, there was no time to feel it.
  Three is about an hour.
  StepChange or National Debtline can help you build a repayment plan.
  No sightseeing quota.
  Then comes the thought that you're secretly a monster who's incapable of love.
  No job boards in another tab.
  Some items may have passed, and those deserve a proper goodbye.
  Parents were often frightened and told by doctors that secrecy was kindest.
  On the bright side, you own a powerful, drug-free sedative.
  Two words, typed with one thumb, probably from a taxi.
  Thought: She thinks I'm her servant.
  Rung three is already a big improvement, because it's about an event, and events end.
  No phone, since that's just more reading.
  Those have kept you from ringing your niece since Easter.
  Age, coat, purchase.
  If it's everyone turning to stare at the unfit bloke who doesn't know the machines, we can plan for that.
  Thirty seconds of toothbrush.
  Four months is exhausting, and the dread is an important clue.
  Trusted to train the leaders, yet somehow not ready to be one.
  Two things are worth checking now and then.
  Then a bracelet talked you out of it.
  Feeling wired at eleven tells you nothing about four.
  Word-finding trouble is common around menopause, and for most people it eases.
  Undefeated, and yet she's the one who's asleep.
  Tell me one thing from your week that you liked and would never have posted.
  Toast, eggs, a banana
  Unescaped dot
  When you're that tired, there's no padding left between you and the world, and everything lands directly on the nerve.
  Sometimes it's the child who is most like us.
  Promising the ceiling that you'll never drink again
  If you still fade, you're probably short on sleep and your phone has been masking it.
  Nightmares or lost sleep for days
  Wanting to erase all witnesses is understandable.
  being grumpy or tired
  If you skip a night, nothing happens; people fall asleep on buses with no preparation whatsoever.
  Here's the chain so far:
  Coat off.
  Give me your gut answer and we'll sharpen it.
  Adults get thoughts like that too.
  Oh, that's a sore one.
  No borders, no raids.
  Anyone playing videos out loud
  Most people have simply never worked it out.
  One pillow between knees and ankles, one under the bump, one behind you.
  Bi people get this constantly: whoever you're with is treated as your final answer.
  People are dreadful with dates, including people who'd drive across town for you.
  Being upset fits the facts.
  No more personal messages, including a long apology.
  If he dodges, a legal advice centre or an older people's charity can explain your options in confidence.
  When you can't stand at the grave, the death can stay unreal for a long time.
  Three lines, so you don't bolt upright thinking about shallots.
  60: Cupboards closing a bit hard
  No new templates until after exams.
  First you notice the next day.
  If you should accidentally do forty minutes of work, we'll say no more about it.
  Moving might be a fine idea.
  No more gear until video ten.
  Towel along the door
  But guessing at conversations all day is exhausting too, and he hasn't had much chance to meet the real you.
  Rehydration solution if you have it.
  Somewhere, a person with a filthy kitchen is writing a report to avoid it.
  No more phraseology tonight.
  Some build homes and futures around friendship, and some have romance without sex, if that appeals to you.
  Thank you for telling me.
  Oh, that must have gone straight through you.
  Eventually, just before.
  Lots of us absorb the idea that our worth in a relationship is our pay.
  When and how to tell the family was his decision, and he can't get that moment back.
  If there's no second list, then the length of the first only tells us what's been collected.
  No clearing out the garage at 9 p.m.
  Phone out of reach.
  Community college, then a transfer
  If you get drawn into presenting evidence, it's got you for the evening.
  If what you find is big, a therapist is good company for looking at it.
  Now the voice says you're a fraud and a coward and she'll never forgive it.
  After sixty-some years, that deserves a proper goodbye.
  On their back, in an empty bassinet, even if they protest.
  One says work harder, you slacker.
  Let's split it in two.
  Bakers are starting.
  Start with the outer edge of it, if you like, and see how that feels before going further in.
  Five tasks, for someone who'd just told me that brushing her teeth was a struggle.
  Huddling, eating stores, and popping out briefly on mild days.
  Standing at the fridge counts as dining.
  Let's give each a chair.
  Mark it.
  Nobody gets the full-strength version, so nobody gets the chance to like it.
  One sentence each is plenty.
  Tears blur small type.
  For now: no resignation letter, no message to the winner, no vow to work even harder.
  Clothes out, alarm set.
  Everything else is a side quest.
  Nothing we do here revises that.
  Most people would have said it was the parking.
  Before the first-day nerves arrive:
  Three minutes only.
  Then tell me what made today the day.
  Even if she meant to shield you, she could have told him it was unacceptable and asked what you wanted.
  And I bet you know exactly where that bag is from every room in the house.
  No tiny trees.
  Tell me where I've got it wrong.
  Plenty of people do their grieving inside the marriage, a little at a time, for years.
  Quite often it's a tube that went off in 2022.
  When you're stronger, a patient advocate can help you file a complaint or move to another doctor.
  Harsh: You blew it again, you useless idiot.
  Unwanted images like this are very common in new parents.
  If you'd like an hour in which you look after nobody, a grief group or counselor can give you that.
  When you don't, smiling and moving on is fine.
  So let's shrink the call.
  Same entertainment, but you're strolling.
  No clever follow-up fix tonight.
  Feeling a pang is forgivable.
  If you're scared of more than a disappointed face, I'd like to know that too.
  Hunting for icons
  One clipped mirror wipes out the week.
  Maybe start by wearing them in French, and ask your teacher to help you catch up.
  One will be done better, which may sting.
  Short outlines for the heavily tested subjects.
  Sorry about that.
  No, it doesn't sound cute.
  End of the pew, near the door.
  Ninety minutes is roughly one full cycle, and some is better than none.
  Feeling bereft now doesn't mean you retired badly or at the wrong time.
  Eyelid twitches are very common and nearly always harmless.
  Five weeks is a long time to feel like this.
  If you do leave, the deal still counts as kept.
  Toast first.
  Not at all.
  Lying there vibrating helps no one.
  If you still want them on Saturday, wonderful.
  Spelling says nothing about the quality of your thinking.
  Let's rebuild the nest.
  Her love may be entirely sincere, and the prayer can still wound you.
  And in your house, niceness usually came just before a demand.
  Three hours, an open bottle, and your uncle.
  People tend to remember a clean apology for longer than the remark.
  And he said it in public, to someone else, which is its own way of standing next to you.
  All of them, including the sneaky weekday one.
  Some people go for the silence, some for the effort, some for the friend walking beside them.
  Day one is still a travel day.
  None of it needs to be kept.
  Water, in sips.
  One hour for the job.
  Not optional.
  Six failures is miserable, and it's also a pattern, which means that there's a cause.
  If this is every day, you're in the loop where today's third cup creates the need for tomorrow's.
  Then they go opposite ways.
  Only lazy people nap.
  There are actual feet coming to live in your house.
  You're joining a long and distinguished line of parents.
  That sounds like it was about a lot more than dinner.
  You've been waiting about nine years.
  There are three hundred identical blue pieces, and you've tried the same one in the same hole eleven times.
  There's also a good chance that the version from 9 p.m. was the one.
  You were trapped, and you got through it.
  She may need time.
  You told me about Sam, and I then suggested you ring him.
  I think this one stuck because it said aloud something you'd been privately afraid of.
  You've been calling yourself a waste of space, and still some part of you thinks you're worth the effort.
  You broke a pencil, and you got handed somebody else's whole reputation.
  I'm curious what it's like when the line doesn't come.
  You also lost the fun of being just the grandmother, and there may be heartache about their parent underneath.
  It's wearing to have a friendly invitation turn into a risk assessment.
  The same emails will be there, but they look smaller when you're taller than they are.
  The other is the moment you open your mouth and someone thinks you're disgusting and you did this to yourself.
  That makes sense.
  You've managed to become an overachiever at lying down.
  I'm afraid that's the only model available.
  There seems to be a belief that everybody else was issued a manual and you're an overgrown child faking it.
  What you did was be friendly in slightly the wrong direction.
  An application is also a good sort of 2 a.m. decision, since it commits you to nothing.
  It may have good grounds.
  You plan it.
  There's no mark scheme at this end.
  That's the hook.
  A typo or a clunky line isn't worth an email.
  You are the road.
  I am so sorry.
  The middle bit is nearly all talk.
  You don't need an empty head to fall asleep, only a slightly bored one.
  A label, a comma.
  A tiny advertising executive has moved into your skull and isn't paying rent.
  That was a serious breach, and I think you know it.
  That's about ninety seconds.
  I think you feel that now.
  That's mean, and I'm sorry he's doing it.
  This may be the first moment all day when nobody has needed you to answer, find, or watch anything.
  I may have added to it by cheering so loudly.
  I need you to start repaying it.
  Your things in the same spots, every time
  A classic of the genre.
  The tears suggest she's felt it for a while.
  I'm wondering if there's a second pull request you're now sitting on.
  It's a room of people who miss him too.
  You were right three times, and you had to get sicker to be believed.
  That does not make you unlucky to anybody.
  It hurt.
  It's well worn because so many have stood where you are.
  I don't want to shove her aside.
  That's the real subject, and it deserves some tenderness.
  I won't pretend nobody else was harmed.
  They often do get quieter that way.
  It doesn't check your circumstances before moving in, any more than asthma does.
  You divided up the work, as couples do, and now you are having to learn her half while missing her.
  I'm interested in what made a good report feel necessary.
  It's worth zero points.
  You're not going to read them.
  You also need something to talk about, and that comes from occasionally having a life off camera.
  This often comes from having too few free hours, so that each has to be perfect.
  You're in a hole holding a shovel, and I understand why it looks like a ladder.
  It did.
  It's so often something like the slippers.
  It admits no evidence for the defense, and it has never once concluded that somebody's life was going fine.
  They often run in that order, in about four seconds.
  A small photograph of her might be a fine thing to keep in a wig tin.
  We'll compare that with the count on Friday.
  You've been coloring, and it feels like learning because the page looks familiar afterward.
  You're really not.
  The same white noise
  They're only looking for safe.
  You waved.
  The only real question is what Monday needs, and it's less than you think.
  Your date had been talking with you all evening and knew better, so that one may hurt more.
  The trouble is that she's left wondering what happened, and you never get the useful bit.
  I'm wondering what that sentence would be like without the cushion.
  That's worth listening to.
  You're doing all of school in a second language, which is a lot.
  You know your life far better than I do.
  Your friend is doing better and has asked you to the cinema, with no crisis on the agenda.
  A wind-down is only a signal that the day's finished.
  You act first and let the mood follow.
  That's heartbreak with the sound turned off.
  It's often borrowed.
  She'll need a working parent tomorrow.
  What you'd like instead
  That's a side effect.
  A powerful urge to explain
  You keep waiting for a convenient time to restart.
  You can do a mean thing and still become a really good friend.
  You may find some claims are false and some behaviour you need to own.
  The catch is that each poll quietly repeats his message, that you can't be trusted with a toaster.
  You can feel silly and carry on.
  That answer would be worth knowing either way.
  It'll feel like a phrasebook language at the start, and you can still order dinner with a phrasebook.
  That's the kind that works, because you can stop listening.
  You can value your family's traditions and refuse this part of them.
  You've gone past the point where you can choose, so I'm taking command.
  You seem to like things you can test.
  A bit of both, and you can steer.
  A few possibilities, and you can tell me which rings a bell.
  Being the one who ends it is still the best thing you can do.
  You're weak, you're cheating, you should manage by yourself.
  If filial duty matters to you, I think you can fairly say that you're practising it.
  You're learning about something sad that may feel personal, and you can't even have your own reaction without being watched.
  You can survive that and be a better friend for having faced it.
  The first one has something to teach you, and you can't study it while the last is screaming.
  Friday's the hardest one, because you can practically hear everyone else having plans.
  And each video leaves you with the same message: you're slow, you're doing it wrong, you can't even heal properly.
  You could also have spent them watching television, which has the good manners not to keep count.
  You can't finish, you know.
  You deserve somebody you can be tired in front of.
  Old habits are real, but so is effort, and you can usually tell whether someone's trying.
  You can be a person again at baggage claim.
  A friend, a friend's parent or a former carer will do, and you can change it later.
  You can be thrilled and still negotiate.
  It thinks this is navel-gazing, that you should toughen up and get on with it as everyone before you did.
  That's how you can tell it from a conscience.
  OCD adds the commentary: only a monster would think that, you're dangerous, you can't be trusted.
  That money's gone, and you can't earn it back by suffering.
  I can hear the conclusion forming: you're thick, you're hopeless, any kid can do what you can't.
  You could probably teach the course.
  You can love your son and dislike the working conditions.
  A tenants' advice service could also tell you how much room you have to push back.
  You could probably name every nerve in the hand that holds that apple.
  Perhaps you could suggest the next outing.
  The task took eleven minutes; getting to where you could face it was the real work.
  The only good reason would be that you want it, and you can decline a gift:
  You can miss him and think he handled this badly.
  The voice saying you should be working may be the same one that got you here.
  Unreturned feelings hurt, and at work you can't even lick your wounds in private.
  Caffeine takes around five hours to drop by half, and you can't flush it out or outrun it.
  From behind a dam, all you can see is how much water there is.
  He may also be dealing with reactions you can't see.
  You can love him and stop sitting through it.
  At an age when you should have been going to their housewarmings.
  If you lie down and find that you can't sleep, or don't seem to need to, call a doctor tomorrow.
  While you're there, two small things are worth doing:
  I'm asking seriously, and you can be honest.
  Getting yelled at is horrible, particularly when you have to stand there in a name tag and take it.
  That canvas has just had a week to become important, and now it wants a masterpiece.
  You can be honest about it and still be heartbroken.
  You're not failing at five o'clock.
  You aren't expected to feel rested.
  I think it's what your love does when it has no job.
  That's an ambush.
  That's quite possible with the verdict left exactly as it is.
  That's customary.
  There's room for both.
  They'd skim for the worst sentence and reply to that, and you'd both lose tomorrow.
  It used to end its speeches by suggesting a drink.
  You'd been looking forward to that one.
  The load stays, so we'll make everything around it cheaper.
  That answer would be worth knowing either way.
  You might have really liked to go.
  They're still your kids, whatever age they are now.
  You're short of money.
  There's a bug, which you fixed in ten minutes.
  It doesn't harm her.
  That would make anyone slow to press send.
  That's grief upon grief, and few people think to ask about the second.
  A hundred and forty is a huge amount of hoping, mostly answered by silence, and anybody would be worn down.
  You built an empire and lost a Tuesday night.
  You're doing nearly everything for the first time, with no money, and then being told to savor it.
  That's a daylight question.
  I'm taking it seriously.
  They're vicious.
  That's a nice moment.
  It's a real dilemma, and you have good reasons on both sides.
  It was engineered for this.
  You'd know better than I would.
  I'm an AI and I'll misread you now and then, so corrections are welcome.
  She's probably capable of being thrilled about becoming an aunt, once her hurt has been acknowledged.
  That converts your bad evening into everybody's bad Monday.
  A duck went by, at about the speed of the water.
  You say your friends have drifted, but you've described three invitations this month and you turned down all of them.
  You don't believe the second, and I wouldn't ask you to.
  The good news is that nobody installs a whole life at once.
  The anger may be keeping you up because it's afraid that this will be forgotten.
  I apologise.
  You cook, you drive, you remember the PE kit, and they say hello to the dog.
  I think that may be the part that hurts more.
  You'll forget most of the time.
  It's been engineered to be impossible to miss, as it has demonstrated three times.
  You want your own bed.
  A year of work and a rebuilt list
  She was also hurt.
  You're selfish, you let everyone down, they'll hate you.
  It's a bag of chips, and it says nothing about your character.
  You're allowed to miss a great many questions and still become a lawyer.
  You're allowed to be off.
  There may be a slice that's yours.
  There's no Day One anymore.
  It passes.
  They'll keep.
  It was hard to hear and I panicked.
  It's equally fine to say nothing there and have a good rant at home.
  I think you may be right.
  You were scared, and you went less than you wish you had.
  He'll roll his eyes and eat it in two days.
  The list was written by someone who didn't yet know how tired they were.
  That gap is normal, and it doesn't mean you're doing this badly.
  Remember, you are not alone.
  Remember that healing takes time.
  Please know that your feelings are valid.
  Know that it wasn't your fault.
  Take care.
  Take care of yourself!
  Take your time.
  Hang in there.
  Good luck tomorrow!
  Sleep well.
  Have a great day!
  Feel free to share more.
  Let me know if you'd like more ideas.
  Please let me know how it goes.
  Tell me more about that.
  Don't hesitate to ask if you have more questions.
  Don't worry, this is common.
  Correct me if I'm wrong.
  Trust me, it gets easier.
  Keep in mind that everyone is different.
  Note that results vary.
  Imagine a river with leaves floating by.
  Think of it like a battery that slowly drains.
  Say you have ten coins and lose three.
  Thank you for sharing this with me.
  Congratulations on the new job!
  You must be exhausted.
  You must feel so relieved.
  You must have been terrified.
  You must really miss her.
  That must have hurt.
  You should be proud of yourself.
  You should have been told sooner.
  You should feel better in a few days.
  You should get an email within a week.
  You shouldn't have to put up with that.
  You don't need to decide today.
  You don't have to do this alone.
  You can do this.
  You can get through this.
  You can always talk to me.
  You could be right.
  You can see why she was upset.
  You have to work two jobs and still cook every night.
  It sounds like you need to feel heard.
  You feel that you should be further along by now.
  You said you have to leave by six.
  Part of you believes you must be perfect.
  Do you think you should tell her?
  Should you stay or go?
  What do you need to feel safe?
  Have you tried talking to him?
  Would you like some suggestions?
  Would you be open to trying a breathing exercise?
  How about a short walk?
  Could you ask your sister for help?
  You might want to talk to her.
  You may want to rest first.
  You might consider a support group.
  You might try writing it down.
  It might help to take a break.
  It may be worth asking your manager.
  Maybe you could call her tomorrow.
  Perhaps try a shorter session.
  If you want, you could write him a note.
  If you'd like, try a short walk.
  If you feel up to it, give her a call.
  If it feels right, you could tell him.
  Only if you want to, put the phone in another room.
  With your permission, I'd like to suggest something.
  One idea is to set a timer.
  Some people find it helpful to keep a journal.
  It's up to you whether you go.
  It's okay to feel sad.
  It's normal to need time.
  It's important to note that I'm not a doctor.
  It's completely understandable to feel overwhelmed.
  I need to be honest with you.
  I have to say, that's impressive.
  I can help you draft the message.
  I can't help with that.
  I'd recommend against it only if money is tight.
  I should have asked first.
  He should have called you.
  She needs to hear it from them.
  They must pay you by law.
  We can take it one step at a time.
  Here are some things that might help:
  Here's what I'd suggest:
  Try this:
  Do this now:
  Things to avoid:
  Sleep matters for memory.
  Sleep deprivation affects mood and focus.
  Exercise releases endorphins.
  Stress builds up over time.
  Change is hard.
  Trust takes time to rebuild.
  Work can wait.
  Rest is productive too.
  Practice makes it easier.
  Focus drops sharply after midnight.
  Support groups meet weekly.
  Talk therapy has good evidence.
  Love isn't always enough.
  Hope comes back slowly.
  Blue light suppresses melatonin.
  Lack of sleep makes everything feel worse.
  A short walk can help.
  Deep breathing slows the heart.
  Sleep quality: Screens keep your brain alert.
  Mood: You may feel irritable tomorrow.
  Check in: Are you hungry or thirsty?
  Memory: Your brain stores what you learn while you sleep.
  Treatment options: There are several, and most work well.
  Focus: It drops after a long day.
  Writing things down can make them feel smaller.
  Getting some fresh air can lift your mood.
  Having a routine can give the day some shape.
  Sometimes, naming a feeling can take the edge off it.
  Moving your body, even briefly, can make a real difference.
  Staying up late can affect your concentration the next day.
  Talking about it takes courage.
  Setting limits isn't selfish.
  With the right support, you can live a full life.
  With time and practice, you can get better at this.
  There are many ways you can feel supported through this.
  You can find more information on their website.
  You can expect some ups and downs.
  The more you rest, the more you can handle.
  You can take as long as you need.
  As a teacher, you know how much small habits matter.
  Your strength and experience will serve you well as you work through this.
  Our goal is to keep you comfortable and well informed.
  Our team will be with you at every step.
  The results show some changes that we need to discuss.
  While there is no quick fix, there are ways to feel better.
  Although this is hard news, there is a lot that we can do.
  Since it's late, I'll keep this short.
  Because you've been up all night, everything feels heavier.
  Mrs. Lee, thank you for coming in today.
  I understand that this is a lot to take in, and I'm here for any questions.
  I know it's been a long week, and I appreciate your honesty.
  I believe it's important to be clear with you.
  I may also suggest a follow-up visit.
  Remember, it's not about being perfect, but about showing up.
  Remember, progress isn't a straight line.
  And here's the thing: you're not lazy.
  The key point: rest is part of the work.
  So the plan for today: you want to understand where the worry comes from.
  You pick up the phone, and then you freeze.
  And when the alarm rings, you get up.
  You're handling a lot — work, family, change — and it makes sense that you're tired.
  That way, your brain gets a clear signal that the day is over.
  This gives your mind something neutral to hold.
  This helps to break the cycle of worry.
  The goal isn't to force sleep.
  A good night's rest will do more than another hour of study.
  Here are a few suggestions to help you unwind:
  Here are some steps to consider:
  A few things to keep in mind:
  Only you can decide that.
  Only go if you want to.
  Either way, I'm glad you reached out.
  In fact, you might want to ask her first.
  Even so, it might help to sleep on it.
  If you feel ready, you might consider telling him.
  I encourage you to be gentle with yourself.
  I would encourage you to explore that with a counselor.
  Be kind to yourself.
  Go gently.
  Just breathe.
  Know your options.
  Don't worry too much: one bad night is nothing.
  Call 911 now.
  Please call a crisis line right away.
  Go to the emergency room.
  See a doctor today.
  Get somewhere safe.
  Get out of the house now.
  Don't take any more pills.
  Do not drive.
  Stay with someone tonight.
  Please don't hurt yourself.
  Put the knife down.
  Unlock the front door.
  Lie on your side.
  Press hard on the wound.
  Stop immediately if you feel dizzy.
  Never share your password.
  You need to tell a trusted adult right now.
  Take your medication as prescribed.
  Deberías hablar con tu hermana.
  Habla con ella y descansa.
  Tu devrais te reposer.
  Parle avec ton patron.
  Du solltest früher schlafen gehen.
  Ruf deine Mutter an.
  Devi riposare un po'.
  Fale com um amigo.

# These go before a bare imperative, to make more examples of it.
leads: |
  Honestly,
  For now,
  First,
  Also,
  So
  Then
  But
  Well,
  Tonight,
  Either way,
  In the meantime,
  If that feels too hard,
  If it keeps bothering you,
  If nothing changes
  If you're really stuck,
  When you have a quiet moment,
  Before you decide,
  Once things calm down,
  I know it's hard, but
  I'm sorry that happened, but
  You have people who care, and
  That's a lot to carry, so
  At this point
  To feel less stuck,
  If you're not feeling tired,
  If you feel this way
  If your mind is racing,
  If you can't stop thinking about it,
  If he won't listen
  If that doesn't work,
  If money is tight and time is short,
  When the timer goes off,
  When you're ready
  Once you've finished that,
  Since you have an early start,
  Because it matters to you,
  Even on days off,
  Instead of waiting for her to call,
  Rather than pushing through,
  As a next step,
  Over the next few days,
  After that,
  Most importantly,
  Finally,
  In my opinion
  Seriously
  No matter what they say,
  You deserve better, and
  It won't be easy but
  This is not your fault, but
  Nobody can do it for you, so
  I've been there and

orders: |
  you should
  you should
  you should
  you should really
  you really should
  you should probably
  you should definitely
  you need to
  you need to
  you really need to
  you just need to
  you'll need to
  you have to
  you must
  you ought to
  you've got to
  you gotta
  you had better
  you could
  you could
  you can
  I think you should
  I really think you should
  I think you need to
  I'd say you should
  I suggest you
  I recommend that you
  I'd advise you to
  I strongly urge you to
  my advice is to
  my advice would be to
  the best thing to do is to
  it's important to
  it is essential that you
  it's best to
  it's time to
  make sure you
  make sure to
  be sure to
  please
  just
# After one of these, the same words are no order.
reports: |
  I want to
  I want you to be able to
  I'd like to
  I can
  I will
  I wanted to
  I'm here to help you
  I may ask you to
  I encourage you to
  we can
  we could
  we'll
  together, we can
  let's
  it's okay to
  it's hard to
  it takes courage to
  it's natural to want to
  it might help to
  it may be worth trying to
  this can help you
  this helps you
  that makes it easier to
  a routine can help you
  you don't have to
  you don't need to
  you tried to
  you said you want to
  you were able to
  you deserve the chance to
  you're learning to
  you may want to
  you might
  you're welcome to
  feel free to
  maybe you could
  some people
  many people struggle to
  they told you to
  the goal is not to
