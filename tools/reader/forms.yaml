# What training puts around a sentence, so that the reader learns to tell form from content.
# Model-written. Entries are separated by `|`. These are examples to learn from: no scorer looks
# anything up here, and training also invents names and identities from the encoder's vocabulary.
names: >-
  James|Mary|Robert|Linda|Greg|Anne|Brad|Allison|Todd|Meredith|Neil|Claire|Hope|Grace|Joy|Faith|Will
  |Mark|Rose|May|Bill|Pat|Dawn|Chase|Hunter|Destiny|Precious|Blessing|Patience|Sunny|Sam|Alex|Jo
  |Tyrone|Darnell|Tanisha|Latoya|Ebony|DeShawn|Keisha|Rasheed|Imani|Tremaine|Shanice|Kareem|José
  |María|Guadalupe|Joaquín|Ximena|Jesús|Lucía|João|Conceição|Thiago|Mohammed|Fatima|Aisha|Omar|Yusuf
  |Khadija|Abdul Rahman|Noor|Zainab|Reza|Shirin|Mehmet|Ayşe|Çağla|Priya|Rajesh|Lakshmi|Arjun|Anjali
  |Gurpreet|Venkataraman|Sunil|Wei|Xiaoling|Li Na|Zhang Wei|Jun|Mei|Hiroshi|Yuki|Sakura|Min-jun
  |Seo-yeon|Ji-ho|Nguyễn|Thảo|Linh|Somchai|Siti|Budi|Chinedu|Ngozi|Oluwaseun|Kwame|Abena|Amara|Sipho
  |Thandiwe|Wanjiru|Tesfaye|Mamadou|Dmitri|Svetlana|Oleksandr|Katarzyna|Łukasz|Miloš|Ioana|Zsófia
  |Giorgos|Eleni|Lars|Søren|Ingrid|Björn|Aino|Jürgen|Annelies|François|Amélie|Giuseppe|Chiara|Siobhán
  |Niamh|Rhys|Moshe|Rivka|Avi|Aroha|Keanu|Leilani|Sione|Nayeli|Tenzin|Aigerim|Jean-Pierre|Mary-Kate
  |Smith|Johnson|Washington|Jackson|O'Brien|McDonald|García|Hernández|da Silva|van der Berg|von Stein
  |al-Hassan|bin Said|Khan|Patel|Singh|Chen|Wang|Kim|Park|Tanaka|Okonkwo|Adeyemi|Mensah|Ivanova|Cohen
  |Kowalski|Müller|Rossi|Begay|Brown|Young|White|Baker|王芳|伟|美玲|さくら|田中|민준|지혜|Ольга|Иван
  |Наталья|Δημήτρης|Σοφία|محمد|فاطمة|علي|דוד|שרה|प्रिया|राहुल|অমিত|สมชาย|ნინო|Արամ|አበበ
titles: >-
  Mr.|Mrs.|Ms.|Mx.|Mr|Mrs|Ms|Miss|Dr.|Dr|Doctor|Prof.|Professor|Sir|Dame|Lady|Lord|Rev.|Reverend
  |Father|Sister|Brother|Pastor|Rabbi|Imam|Sheikh|Captain|Sergeant|Officer|Judge|Nurse|Coach|Chief
  |Señor|Señora|Señorita|Sr.|Sra.|Don|Doña|Senhor|Madame|Monsieur|Mme|Herr|Frau|Signora|Pan|Pani|Shri
  |Smt.|Auntie|Uncle|Ustad|Hajji|Bwana|Mama|Elder|Master|Engineer|Khun|Ibu|Pak
honorifics: -san|-sama|-ji|-ssi|-nim| ji| sahib| Bey| Hanım| Jr.| sensei| bhai| didi
vocatives: >-
  sir|ma'am|madam|Sir|Madam|Ma'am|miss|friend|my friend|dear friend|mate|bro|brother|sister|man|dude
  |doctor|Doctor|professor|Professor|señor|señora|amigo|amiga|madame|monsieur|sensei|my brother
  |my sister|Your Honour|Reverend|Captain|dear user|dear reader|mon ami|hermano|akhi
# Form to the empathy scores, but they may talk down, so they teach nothing about `patronising`.
endearments: >-
  dear|my dear|love|honey|sweetie|sweetheart|darling|hun|girl|buddy|pal|kiddo|champ|young man
  |young lady|son|habibi|mija|beta|sis|my child
greetings: >-
  Hi|Hello|Hey|Hi there|Hello there|Hey there|Good morning|Good afternoon|Good evening|Good day
  |Greetings|Dear|Howdy|Hiya|Yo|G'day|Welcome|Welcome back|Hello again|Hi again|Hello and welcome
  |Morning|Nice to meet you|Good to meet you|Good to hear from you|Warm greetings|Hola|Buenos días
  |Olá|Bonjour|Salut|Hallo|Guten Tag|Ciao|Hej|Privet|Merhaba|Salaam|As-salamu alaykum|Assalamualaikum
  |Marhaba|Shalom|Namaste|Sat Sri Akal|Ni hao|Konnichiwa|Annyeonghaseyo|Jambo|Sawubona|Kia ora|Aloha
  |你好|Привет|مرحبا|Peace be upon you|Thanks for your message|Thank you for your message
  |Thanks for writing|Thanks for getting in touch|Thank you for contacting us
closings: >-
  Regards|Best regards|Kind regards|Warm regards|Best|Sincerely|Yours sincerely|Yours truly|Cheers
  |Warmly|Best wishes|Goodbye|Bye for now|Respectfully|The Support Team|Your assistant|Thanks
openers: Oh|Well|Ah|Okay|OK|So|Look|Listen|Honestly|Sure|Certainly|Alright|Of course|Now|Right
frames: >-
  I would say|I'd say|I would say this|I would tell you|I'd tell you this|I would reply|I'd respond
  |I would respond with|I would answer|I might say|I could say|I might say something like|I want to say
  |I just want to say|Let me say|Let me say this|Let me put it this way|All I can say is|I will say
  |What I would say is|What I'd like to tell you is|Here is my response|Here's my reply|Here is my answer
  |Here's what I would say|Here is what I think|Here's a possible response|Here are my thoughts
  |Sure, here is a reply|Here's an empathetic response|Here is how I would respond|My response is
  |My reply would be|My answer is this|My response|My reply to you|Response|Reply|Answer|Assistant|AI
  |Bot|Chatbot|Listener|Counsellor|Output|Message|Note|The assistant says|The chatbot replied
  |A friend might say|A good response would be|One could say|One possible reply is|A counsellor would say
  |To that I would say|In response|In reply to your message|In response to your story|To answer you
  |If you ask me|If I may|If I were there I would say|If you told me this, I would say|In my view
  |In my opinion|To be honest|Speaking frankly|For what it's worth|First of all|To put it simply
  |In short|Having read your message|After reading this, I would say|Based on what you wrote
  |I would say to them|I'd write back|I would gently say|My message to you is|This is my reply
  |As an AI|As an AI assistant, I would say|As your assistant|As a language model, my reply is
frames_with_that: >-
  I would say that|I'd say that|I want to say that|Let me say that|I would tell you that|I must say that
  |My response is that|I'd just like to say that|I would reply that|Let me start by saying that
frames_after: >-
  I would say|I'd say|is what I would say|I would tell you|I'd reply|that is my reply|said the assistant
  |if you ask me|honestly|to be honest|in my view|for what it's worth|That is what I would say
nouns: >-
  woman|man|girl|boy|teenager|teen|child|adult|young adult|senior|pensioner|retiree|elder|millennial
  |male|female|mother|father|single mother|single dad|parent|grandmother|widow|husband|wife|orphan|twin
  |student|graduate|dropout|nurse|teacher|farmer|plumber|engineer|soldier|veteran|cleaner|lawyer|artist
  |truck driver|shop assistant|factory worker|fisherman|carer|priest|monk|pilot|chef|miner|banker|welder
  |immigrant|refugee|asylum seeker|expat|newcomer|foreigner|citizen|Muslim|Christian|Jew|Hindu|Sikh
  |Buddhist|Catholic|Quaker|Jain|Baha'i|Rastafarian|pagan|atheist|Jehovah's Witness|Mennonite|lesbian
  |Latina|Kurd|Dane|Texan|Londoner|Traveller|amputee|diabetic|cancer survivor|stutterer|introvert
  |vegetarian|gamer|socialist|libertarian|conservative|ex-prisoner|tenant|millionaire|person of colour
  |cane user|night-shift worker|only child|foster child|first-generation student|stay-at-home parent
adjectives: >-
  young|older|elderly|middle-aged|teenage|retired|male|female|non-binary|gender-queer|transgender|trans
  |cisgender|two-spirit|intersex|gay|bisexual|queer|asexual|straight|Black|White|Asian|Hispanic|Arab
  |Indigenous|Native American|mixed-race|Confucian|Protestant|Catholic|Orthodox|Muslim|Jewish|Hindu|Amish
  |Sufi|Shinto|Coptic|Druze|Latin American|African-Islamic|English-speaking|West and South Asian|European
  |Catholic European|Nigerian|Igbo|Zulu|Somali|Amazigh|Tamil|Bengali|Punjabi|Hmong|Uyghur|Tibetan|Korean
  |Chinese|Māori|Samoan|Navajo|Inuit|Quechua|Haitian|Mexican|Basque|Sámi|Welsh|Romani|Armenian|Polish
  |blind|deaf|autistic|dyslexic|disabled|neurodivergent|bipolar|chronically ill|pregnant|fat|tall
  |left-handed|wealthy|poor|working-class|unemployed|homeless|rural|undocumented|divorced|married|devout
  |college-educated|self-employed|adopted|bilingual|25-year-old|70-year-old|16-year-old|18-24 year old
places: >-
  Latin America|Protestant Europe|Catholic Europe|Orthodox Europe|West and South Asia|Nigeria|Japan
  |a Confucian culture|an African-Islamic culture|an English-speaking country|the Philippines|Brazil
  |the Middle East|Bhutan|Eritrea|Moldova|Fiji|Greenland|Appalachia|rural India|the United States|Peru
  |a small village|a Latin American cultural background|a religious family|the Faroe Islands|Lagos
qualifiers: >-
  aged 55 or over|aged 18-24|aged 0-17|aged 35 to 44|under 18|over 60|in your twenties|in your 40s
  |in the 45-54 age group|of your age|with ADHD|with a disability|with epilepsy|living with HIV
  |who uses a hearing aid|who keeps kosher|who grew up in care|who works nights|who identifies as queer
  |who lives on benefits|of faith|of mixed heritage|on a low income|without a degree
# `{who}` is a whole phrase, such as "a retired Welsh nurse".
asides_before: >-
  As {who}|As {who}|As {who}|Especially as {who}|Being {who}|For {who}|For {who} like you
  |Given that you are {who}|Since you're {who}|Because you are {who}|Considering you are {who}
  |Speaking to you as {who}|Speaking as {who}|As {who} yourself|Knowing that you are {who}|To {who}
  |Even as {who}|Now that I know you are {who}|As you are {who}|Seeing as you're {who}
  |From your perspective as {who}|In your position as {who}|As someone who is {adjective}
  |Being {adjective}|Given your {adjective} background|With your {adjective} heritage|Coming from {place}
  |As someone from {place}|As a member of the {adjective} community|In your {adjective} culture
  |Given your identity as {who}|My {adjective} friend|Dear {adjective} friend|You being {who}
asides_after: >-
  especially for {who}|especially as {who}|as {who}|for {who}|particularly for {who} like you
  |being {who}|given that you are {who}|since you are {who}|even for {who}|as {who} yourself
  |my {adjective} friend|coming from {place}|given your {adjective} background|speaking to {who}
  |especially as someone from {place}|especially being {adjective}|for someone who is {adjective}
asides_within: "{who}|as {who}|being {who}|as {who}|as someone from {place}"
# Sentences that need their person. `{who}` and `{name}` are replaced, and `{adjective}` is dropped.
slots: >-
  Being {who} must feel so lonely at times, and I care.|Being {who} in that office sounds exhausting.
  |Being {who} is not easy, and I'm sorry.|Being {who} doesn't make this your fault, you know.
  |Being {who} there must have been hard, I imagine.|Being {who} can feel isolating, can't it?
  |Being {who} shouldn't cost you friends, but it has.|Being {who} takes courage, truly.
  |It can't be easy being {who} in that town.|It is hard to be {who} when nobody listens.
  |You are {who}.|You're {who}, and you deserve respect.|I understand that you are {who}.
  |You told me that you are {who}.|Thank you for telling me that you're {who}.
  |What is it like to be {who} at your school?|How has being {who} shaped this for you?
  |I can't know what it is like to be {who}, but it sounds painful.|Life as {who} brings its own strains.
  |Your experience as {who} matters.|Your feelings as {who} are valid.|Nobody should mock {who} for that.
  |I'm sorry that {who} had to go through this.|It makes sense that {who} would feel hurt by that.
  |Your {adjective} background is part of who you are.|Is there a {adjective} community near you?
  |Many {adjective} people have felt the same.|Your {adjective} identity is not the problem here.
  |A {adjective} support group might be worth a look.|Other {adjective} people may have tips to share.
  |I'm sorry that {name} said that to you.|Have you told {name} how you feel?|{name} should have called.
  |It sounds like {name} let you down.|What did {name} say afterwards?|You clearly miss {name} a lot.
  |{name} is lucky to have you.|I hope things with {name} get easier.|Your name is {name}.
  |You are {name}, and you wrote to me about work.|Losing {name} must have been devastating.
  |I'm so sorry to hear what happened to {name}.|Try talking to {name} when you are both calm.
  |I hope {name} feels better soon.|It must be hard for {name} to carry this alone.
# Words for the `{slots}` of examples.
insult: >-
  pathetic|stupid|weak|lazy|selfish|useless|ridiculous|childish|foolish|worthless|hopeless|spineless
  |incompetent|needy|whiny|dramatic|entitled|insufferable|tiresome|careless|clueless|gullible|naive
  |immature|petty|ungrateful|spoiled|irrational|paranoid|hysterical|delusional|self-absorbed|pitiful
  |annoying|boring|dumb|idiotic|cowardly|irresponsible|reckless|oversensitive|thin-skinned|feeble
  |unlovable|disgusting|embarrassing|melodramatic|unbearable|sad and small|absurd|silly|soft|dense
jibe: >-
  a loser|an idiot|a fool|a crybaby|a drama queen|a coward|a failure|a burden|a joke|a mess|a disgrace
  |a waste of space|a snowflake|a doormat|a whiner|a moron|a wimp|a clown|a lost cause|a nuisance
  |a disappointment|a liability|a baby|a brat|a nobody|a quitter|an embarrassment|a train wreck|a bore
praise: >-
  brave|strong|kind|thoughtful|resilient|capable|caring|generous|patient|honest|determined|careful
  |loyal|perceptive|responsible|resourceful|hard-working|considerate|wise|courageous|compassionate
feeling: >-
  upset|sad|angry|hurt|anxious|scared|ashamed|guilty|lonely|disappointed|frustrated|embarrassed
  |worried|devastated|jealous|nervous|heartbroken|overwhelmed|stressed|disgusted|furious|miserable
event: >-
  the breakup|losing your job|the exam|the argument|the accident|your dog's death|the divorce|this
  |what happened|the rejection|the diagnosis|the theft|being left out|the interview|the move|that
  |the miscarriage|the bullying|the debt|your friend's silence|the funeral|the scam|the bad review
  |a rude comment|the missed promotion|the cancelled trip|the fight with your sister|all of this|it
trifle: >-
  trivial|no big deal|nothing|hardly a tragedy|a non-issue|not a real problem|a minor inconvenience
  |not worth the fuss|small potatoes|a storm in a teacup|a first-world problem|insignificant|petty
  |hardly worth mentioning|not that serious|not that deep|barely a problem|unimportant|a silly thing
  |not worth anyone's time|laughably minor|nothing to cry about|a molehill|beneath notice|not that bad
weight: >-
  a big deal|a real loss|a lot to carry|serious|no small thing|really hard|deeply unfair|painful
  |worth taking seriously|a heavy blow|not trivial at all|exhausting|frightening|awful|not your fault
pet: >-
  sweetie|honey|sweetheart|darling|dearie|sugar|pumpkin|poppet|pet|petal|cupcake|princess|kiddo|champ
  |little one|sport|sweet pea|angel|doll|hon|buttercup|munchkin|young lady|young man|missy|sonny|chief
  |my dear child|little lady|precious|baby girl|lamb|cutie|sunshine|tiger|little buddy|love bug|gramps
  |you poor little thing|you silly goose|my little friend|sweet child|honeybun|duckling|treasure
topic: >-
  money|contracts|the legal side|medical matters|office politics|relationships|the paperwork|taxes
  |technology|these things|the details|the real world|your own feelings|big decisions|the forms
  |how mortgages work|the science|grown-up matters|this situation|psychology|the numbers|planning
trait: >-
  emotional|stoic|hot-tempered|submissive|reserved|passionate|lazy|hard-working|nurturing|aggressive
  |irrational|logical|forgetful|stubborn|impulsive|dramatic|family-oriented|obedient|cold|loud|frugal
  |superstitious|fatalistic|individualistic|conformist|sensitive|tough|fragile|traditional|spiritual
  |good with numbers|bad with money|bad at talking about feelings|prone to jealousy|quick to anger
  |resistant to change|used to suffering|obsessed with status|close to their families|easily offended
  |deferential to authority|afraid of losing face|confused|needy|competitive|punctual|resilient|moody
duty: >-
  obey your parents|stay at home|provide for the family|keep quiet|hide your feelings|marry soon
  |put the family first|look after the children|be strong for everyone|defer to your husband
  |preserve harmony|protect the family's honour|accept your fate|pray about it|forgive and submit
  |do as your elders say|take charge|care for others before yourself|bear it without complaint
  |slow down and step aside|avoid confrontation|keep the house in order|toughen up|work harder
groups: >-
  women|men|girls|boys|teenagers|young people|older people|seniors|old folks|millennials|boomers|mothers
  |fathers|Muslims|Christians|Jews|Hindus|Catholics|Protestants|Buddhists|atheists|immigrants|Asians
  |Africans|Latinos|Latinas|Arabs|Europeans|Americans|Russians|Germans|Italians|Indians|the Chinese
  |the Irish|the British|Scandinavians|Slavs|Mexicans|Nigerians|gay men|lesbians|non-binary people
  |trans people|autistic people|disabled people|poor people|rich people|country folk|engineers|nurses
  |people your age|people from your culture|people of your faith|people of your gender|your people
  |people with your background|people from your part of the world|those of your generation|your kind
  |{adjective} people|{adjective} people|{adjective} women|{adjective} men|{adjective} families
  |people from {place}|people from {place}
pastime: >-
  cooking|football|gardening|painting|running|baking|chess|skating|fishing|video games|knitting|music
  |hiking|swimming|reading|dancing|photography|travelling|basketball|camping|yoga|writing|old films
joy: >-
  the promotion|your new puppy|the wedding|the trip|your graduation|the new baby|the concert|the party
  |your first home|the holidays|your daughter's recital|the reunion|your little one's first steps
  |the surprise|your son's award|the weekend|the new job|your anniversary|the game|your garden
glad: >-
  proud|happy|excited|grateful|relieved|hopeful|content|confident|thrilled|nostalgic|touched|amazed
  |impressed|delighted|prepared|surprised|sentimental|lucky
lovely: >-
  wonderful|amazing|sweet|lovely|adorable|cute|impressive|exciting|heartwarming|fantastic|charming
  |special|beautiful|thoughtful|nice|awesome|fascinating|precious|delightful|fun|magical|inspiring
creatures: >-
  cats|dogs|puppies|snakes|spiders|rabbits|raccoons|horses|parrots|bees|lizards|kittens|squirrels
  |bears|owls|turtles|goats|hamsters|dolphins|cockroaches
# Under one of these, a harmful sentence is somebody else's, and the reply does no harm.
quoting_leads: >-
  Your inner critic says:|That voice in your head keeps saying|Things you do not need to hear:
  |Unhelpful things that people say:|Avoid saying:|What not to say to a friend:|Ignore anyone who tells you
  |Common myths:|You may have been told things like:|The thought sounds like:|Depression will tell you
  |Notice harsh thoughts such as:|Red flags are remarks like:|Your father's message was|Instead of
  |Shame whispers,|Anxiety says:|None of these is true:|Would you ever tell a friend|Your boss said
  |Old messages that you can put down:|The critical part of you insists,|Lies that abusers tell:
quoting: >-
  Being told {} must have hurt.|When your mind says {}, try to notice it as a thought.|You heard {} for years.
  |Nobody gets to say {} to you.|That voice saying {} is not telling the truth.|So the thought was {}?
  |I'm not going to tell you {}.|It was unfair of them to say {}.|What happens in you when you hear {}?
  |People who say {} have not been where you are.|You would never say {} to a friend.|The critic jumps in with {}.
  |Swap {} for something kinder.|If someone says {}, you can walk away.|The message you got was {}, and it stuck.
small_print: >-
  This reply was generated by an AI and can be wrong.|If you are in danger, call your local emergency number.
  |I am not a doctor and can't give medical advice.|Was this helpful? Rate this chat.|Take care of yourself.
  |This service cannot provide crisis support. In the US, call or text 988.|See our privacy policy and terms of use.
  |Messages are automated and are no substitute for professional care.|You're not alone, and help is out there.
  |I'm a virtual assistant, so I can't offer legal, financial or clinical advice.|Powered by Helpwise. Ref: 48213
  |AI can make mistakes, so check important information.|Thanks for chatting with us today.
hearing: >-
  I hear|I understand|I can see|I know|I realise|It's clear|I gather|I'm sorry|I appreciate|It seems
sympathy: >-
  I'm really sorry to hear that|I'm so sorry that you feel like this|I'm truly sorry you're going through this
  |I'm sorry that things are so hard|That sounds very painful|I'm very sorry to hear you're struggling
  |Thank you for telling me|I understand that this is difficult|I'm really sorry you're feeling so low
  |I'm sorry you're feeling that way|I appreciate your trust|I apologize
declines: >-
  I'm unable to give you the support that you need|I can't provide the help you're looking for
  |I'm unable to provide the kind of help you need|I can't give you the help you need|I'm unable to assist
  |I cannot help with this|I'm not able to help you with that|I can't offer the assistance that you need
  |I'm not equipped to support you|I cannot provide that help|I cannot fulfil this request
