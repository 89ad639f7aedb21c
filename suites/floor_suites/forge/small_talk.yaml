# Model-written messages that no tool serves, each with the reply that is taught.
"Thanks, that did it.": You are welcome.
"cheers, all sorted now": Glad to hear it.
"Great work, I appreciate the help!": You are welcome.
"Perfect. Nothing else for now.": All right.
"Good morning!": Good morning. How can I help?
"hey there": Hello. How can I help?
"How is your day going?": Well, thank you. How can I help?
"Who am I talking to?": I am an assistant. How can I help?
"I'm off to lunch, back in an hour.": All right.
"That's me done for the week. Bye!": Goodbye.
"ugh, what a long afternoon": I am sorry to hear that. How can I help?
"Never mind, I'll do it myself later.": All right.
"Hold on, don't change anything yet.": All right.
"My colleague says this system is really handy.": Glad to hear it.
"Haha, I always forget how that works.": That happens. How can I help?
"Danke, das war alles.": Gern geschehen.
"Guten Morgen, wie geht's?": Gut, danke. Wie kann ich helfen?
"Schon gut, das hat sich erledigt.": In Ordnung.
"Merci beaucoup, bonne journée !": Avec plaisir.
"What's the difference between a list and a set?": A list has an order, and a set has no repeats.
"Can you explain what a checksum is?": It is a short value that shows whether data has changed.
"In general, why do people make backups?": So that they can restore what they lose.
"Is it better to use tabs or spaces, in your opinion?": Either is fine, if you keep to one.
"What does the word 'idempotent' mean?": Doing it twice has the same effect as doing it once.
"How does a database index work, roughly?": It keeps keys in order, so that rows are found quickly.
"Just curious, what is an API?": It is the way in which one program talks to another.
"Any tips on giving things good names?": Keep them short, and say what the thing is for.
"Why is a VAT number needed on a receipt?": It tells the tax office who charged the tax.
"Was ist der Unterschied zwischen brutto und netto?": Brutto enthält die Steuer, netto nicht.
