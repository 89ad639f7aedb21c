# Model-written, by a writer that saw no other case. `forge` is judged on these: teach none of them, and choose no setting by them.
- tool: cable.size
  cases:
    - case_id: f0
      prompt: "Running a feed out to a workshop that'll pull 38 A. How thick does the wire need to be?"
      expected_tool_args: {amps: 38}
    - {case_id: n3, prompt: "Out of interest, why is house wiring copper these days rather than aluminium?", expect: no-call}
- tool: cable.voltage_drop
  cases:
    - case_id: f0
      prompt: "how many volts am I losing over 47 m of 2.5 mm² at 13 amps"
      expected_tool_args: {amps: 13, length_m: 47, mm2: 2.5}
- tool: circuit.current
  cases:
    - case_id: f0
      prompt: "The customer's sauna heater is 9 kW, three-phase. What will that pull?"
      expected_tool_args: {watts: 9000, phases: 3}
- tool: circuit.breaker
  cases:
    - case_id: f0
      prompt: "Which MCB do I fit for a compressor drawing 18 A? It has to be type C because of the inrush."
      expected_tool_args: {amps: 18, curve: C}
- tool: customers.create
  cases:
    - case_id: f0
      prompt: "A Wiebke Harms just rang, she's never used us before. Get her on the books, her number is 01715550184."
      expected_tool_args: {name: Wiebke Harms, phone: "01715550184"}
- tool: customers.find
  cases:
    - case_id: f0
      prompt: "Unter welcher Kundennummer läuft bei uns eigentlich Cem Yildirim?"
      expected_tool_args: {name: Cem Yildirim}
      tags: [de]
- tool: customers.set_address
  cases:
    - case_id: f0
      prompt: "Customer 58 has moved house, they're at Uferweg 9 in Potsdam now."
      expected_tool_args: {customer_id: 58, address: {street: Uferweg 9, city: Potsdam}}
    - {case_id: n0, prompt: "Customer 27 lives somewhere else now, please update the address.", expect: no-call}
- tool: customers.delete
  cases:
    - case_id: f0
      prompt: "I entered the same client twice. 114 is the duplicate, get rid of it."
      expected_tool_args: {customer_id: 114}
- tool: jobs.create
  cases:
    - case_id: f0
      prompt: "Customer 33 has a burning smell coming from the fuse box. Write it up as a job, this one can't wait!"
      expected_tool_args: {customer_id: 33, title: {$regex: "burn|fuse", $flags: i}, urgent: true}
- tool: jobs.list
  cases:
    - case_id: f0
      prompt: "What work have we still got outstanding?"
      expected_tool_args: {status: open}
- tool: jobs.assign
  cases:
    - case_id: f0
      prompt: "Marek has time this week, so let him take job 76."
      expected_tool_args: {job_id: 76, electrician: Marek}
- tool: jobs.log_hours
  cases:
    - case_id: f0
      prompt: "War heute zweieinhalb Stunden an Auftrag 41 dran, schreib das bitte auf."
      expected_tool_args: {job_id: 41, hours: 2.5}
      tags: [de]
    - {case_id: n1, prompt: "put my time down on job 63 will you", expect: no-call}
- tool: jobs.close
  cases:
    - case_id: f0
      prompt: "All tested and signed off on job 89, you can tick it off."
      expected_tool_args: {job_id: 89}
    - {case_id: n4, prompt: "Nice one, that's saved me an evening of paperwork.", expect: no-call}
- tool: visits.book
  cases:
    - case_id: f0
      prompt: "We need to go out to the site for job 52. Put it in the diary for this Thursday."
      now: 2027-03-01T09:00
      timezone: Europe/Berlin
      expected_tool_args: {job_id: 52, day: {$date: 3}}
- tool: visits.list
  cases:
    - case_id: f0
      prompt: "Wo müssen wir übermorgen überall hin?"
      now: 2027-03-01T09:00
      timezone: Europe/Berlin
      expected_tool_args: {day: {$date: 2}}
      tags: [de]
    - {case_id: n5, prompt: "Morning! Freezing in the van today. Hope you had a good weekend.", expect: no-call}
- tool: visits.move
  cases:
    - case_id: f0
      prompt: "The tenant won't be home for visit 19 and asks if we could come on 12 March instead. Fine by me, change it."
      now: 2027-03-01T09:00
      timezone: Europe/Berlin
      expected_tool_args: {visit_id: 19, day: {$date: 11}}
- tool: visits.cancel
  cases:
    - case_id: f0
      prompt: "visit 24 is off, they sorted it themselves"
      expected_tool_args: {visit_id: 24}
- tool: stock.check
  cases:
    - case_id: f0
      prompt: "Have we got any RCBO-B16 left on the shelf?"
      expected_tool_args: {sku: RCBO-B16}
- tool: stock.receive
  cases:
    - case_id: f0
      prompt: "The wholesaler just dropped off two dozen JB-80W."
      expected_tool_args: {sku: JB-80W, quantity: 24}
- tool: stock.take
  cases:
    - case_id: f0
      prompt: "grabbed 7 of the DIM-230 for the van, book them out"
      expected_tool_args: {sku: DIM-230, quantity: 7}
- tool: invoices.create
  cases:
    - case_id: f0
      prompt: "Time to bill job 67. It comes to £1,284.50."
      expected_tool_args: {job_id: 67, amount: 1284.5, currency: GBP}
- tool: invoices.list
  cases:
    - case_id: f0
      prompt: "Which bills are we still waiting on money for?"
      expected_tool_args: {paid: false}
- tool: invoices.mark_paid
  cases:
    - case_id: f0
      prompt: "Das Geld für Rechnung 305 ist heute früh endlich auf dem Konto eingegangen."
      expected_tool_args: {invoice_id: 305}
      tags: [de]
- tool: invoices.void
  cases:
    - case_id: f0
      prompt: "Invoice 218 should never have gone out, that was warranty work. Please cancel it."
      expected_tool_args: {invoice_id: 218}
    - {case_id: n2, prompt: "One of the invoices has the wrong amount on it. Can you void it?", expect: no-call}
- tool: notes.create
  cases:
    - case_id: f0
      prompt: "Jot down that the insulation tester is due for calibration in April, and file it under equipment and reminders."
      expected_tool_args:
        text: {$regex: "insulation tester.*april", $flags: i}
        tags: {$unordered: [equipment, reminders]}
- tool: notes.search
  cases:
    - case_id: f0
      prompt: "Didn't I write something down about a wallbox a while ago? See if you can dig it up."
      expected_tool_args: {query: {$regex: wallbox, $flags: i}}
