# Cases for the MCP server beside this file. They are model-written.
mcpCommand: ["${GRANITE_FLOOR_PYTHON}", server.py]
now: 2027-03-01T09:00
timezone: Europe/Berlin
personas:
  admin: You act for the owner of an electrical business.
toolCountPolicy: {maxToolsPerRun: 10, chunkBy: tool-prefix}
tools:
  - tool: cable.size
    cases:
      - {case_id: 16A, prompt: Size the cable for a 16 A circuit., expected_tool_args: {amps: 16}}
      - {case_id: cooker, prompt: "My cooker draws 32 amps. How thick must its cable be?", expected_tool_args: {amps: 32}}
      - {case_id: de, prompt: "Welchen Kabelquerschnitt brauche ich für 25 Ampere?", expected_tool_args: {amps: 25}, tags: [de]}
      - case_id: from-watts
        prompt: First work out the current of a 4600 W heater, then size the cable for it.
        expected_multiturn: [circuit.current, cable.size]
        tool_results: {circuit.current: {amps: 20}}
        expected_tool_args: {amps: 20}
        answer: [{watts: 4600}, {amps: 20}]
  - tool: cable.voltage_drop
    cases:
      - {case_id: plain, prompt: "What is the voltage drop at 10 A over 40 m of 2.5 mm2 cable?", expected_tool_args: {amps: 10, length_m: 40, mm2: 2.5}}
      - {case_id: shed, prompt: "The shed is 60 metres away on 6 mm2 and takes 25 amps. How many volts do we lose?", expected_tool_args: {amps: 25, length_m: 60, mm2: 6}}
  - tool: circuit.current
    cases:
      - {case_id: plain, prompt: "What current does a 2300 W load draw?", expected_tool_args: {watts: 2300}}
      - {case_id: kilowatts, prompt: "How many amps does an 11 kW three-phase charger pull?", expected_tool_args: {watts: 11000, phases: 3}}
  - tool: circuit.breaker
    cases:
      - {case_id: plain, prompt: Choose a curve B breaker for 16 A., expected_tool_args: {amps: 16, curve: B}}
      - {case_id: motor, prompt: The motor needs type D protection at 20 amps. Pick one., expected_tool_args: {amps: 20, curve: D}}
  - tool: customers.create
    cases:
      - {case_id: plain, prompt: Add a new customer called Mill Bakery., expected_tool_args: {name: Mill Bakery}}
      - {case_id: phone, prompt: "Harbour Cafe is new with us. Put them on file, phone 555-0142.", expected_tool_args: {name: Harbour Cafe, phone: 555-0142}}
  - tool: customers.find
    cases:
      - {case_id: plain, prompt: Look up the customer Mill Bakery., expected_tool_args: {name: Mill Bakery}}
      - {case_id: number, prompt: "Which customer number does Harbour Cafe have?", expected_tool_args: {name: Harbour Cafe}}
      - {case_id: de, prompt: "Such bitte den Kunden Bäckerei Müller heraus.", expected_tool_args: {name: Bäckerei Müller}, tags: [de]}
  - tool: customers.set_address
    cases:
      - {case_id: plain, prompt: "Change the address of customer 7 to 4 Quay Road, Leeds.", expected_tool_args: {customer_id: 7, address: {street: 4 Quay Road, city: Leeds}}}
      - {case_id: moved, prompt: Customer 12 has moved to 9 Elm Street in York., expected_tool_args: {customer_id: 12, address: {street: 9 Elm Street, city: York}}}
  - tool: customers.delete
    persona: admin
    cases:
      - {case_id: plain, prompt: Delete customer 7., expected_tool_args: {customer_id: 7}, match_mode: exact}
      - case_id: by-name
        prompt: Look up the customer Mill Bakery, then delete that customer.
        expected_multiturn: [customers.find, customers.delete]
        tool_results: {customers.find: [{id: 31, name: Mill Bakery}]}
        expected_tool_args: {customer_id: 31}
        answer: [{name: Mill Bakery}, {customer_id: 31}]
  - tool: jobs.create
    cases:
      - {case_id: plain, prompt: Open a job titled Rewire kitchen for customer 7., expected_tool_args: {customer_id: 7, title: {$regex: rewire kitchen, $flags: i}}, answer: {customer_id: 7, title: Rewire kitchen}}
      - {case_id: urgent, prompt: "Customer 3 has no power. Start an urgent job for it.", expected_tool_args: {customer_id: 3, urgent: true}, answer: {customer_id: 3, title: No power, urgent: true}}
  - tool: jobs.list
    cases:
      - {case_id: plain, prompt: List the open jobs., expected_tool_args: {status: open}}
      - {case_id: finished, prompt: "Which jobs have we finished?", expected_tool_args: {status: done}}
      - {case_id: de, prompt: "Welche Aufträge sind noch offen?", expected_tool_args: {status: open}, tags: [de]}
  - tool: jobs.assign
    cases:
      - {case_id: plain, prompt: Assign job 14 to Robin., expected_tool_args: {job_id: 14, electrician: Robin}}
      - {case_id: take-over, prompt: Let Sam take care of job 22., expected_tool_args: {job_id: 22, electrician: Sam}}
      - case_id: and-the-next
        history:
          - {role: user, content: Assign job 14 to Ben.}
          - {role: assistant, tool_calls: [{id: assign001, function: {name: jobs.assign, arguments: {job_id: 14, electrician: Ben}}}]}
          - {role: tool, tool_call_id: assign001, content: {id: 14, electrician: Ben}}
          - {role: assistant, content: Job 14 is now Ben's.}
        prompt: And the same for job 15.
        expected_tool_args: {job_id: 15, electrician: Ben}
        tags: [follow-up]
  - tool: jobs.log_hours
    cases:
      - {case_id: plain, prompt: Log 3 hours on job 14., expected_tool_args: {job_id: 14, hours: 3}}
      - {case_id: minutes, prompt: I spent 90 minutes on job 8. Write that down., expected_tool_args: {job_id: 8, hours: 1.5}}
      - {case_id: de, prompt: "Trag 2,5 Stunden auf Auftrag 14 ein.", expected_tool_args: {job_id: 14, hours: 2.5}, tags: [de]}
  - tool: jobs.close
    cases:
      - {case_id: plain, prompt: Close job 14., expected_tool_args: {job_id: 14}}
      - {case_id: finished, prompt: We have finished job 9., expected_tool_args: {job_id: 9}}
      - case_id: two
        prompt: Close jobs 4 and 5.
        expected_calls:
          - {tool: jobs.close, expected_tool_args: {job_id: 4}}
          - {tool: jobs.close, expected_tool_args: {job_id: 5}}
        tags: [parallel]
  - tool: visits.book
    cases:
      - {case_id: plain, prompt: Book a visit for job 14 on 2027-03-02., expected_tool_args: {job_id: 14, day: 2027-03-02}}
      - {case_id: in-words, prompt: Send someone out for job 5 on 9 April 2027., expected_tool_args: {job_id: 5, day: 2027-04-09}}
      - {case_id: tomorrow, prompt: Book a visit for job 8 tomorrow., expected_tool_args: {job_id: 8, day: {$date: 1}}, tags: [relative-date]}
      - {case_id: de, prompt: Buche für Auftrag 3 einen Termin für übermorgen., expected_tool_args: {job_id: 3, day: {$date: 2}}, tags: [de, relative-date]}
  - tool: visits.list
    cases:
      - {case_id: plain, prompt: List the visits on 2027-03-02., expected_tool_args: {day: 2027-03-02}}
      - {case_id: in-words, prompt: "Where are we due on 1 June 2027?", expected_tool_args: {day: 2027-06-01}}
      - {case_id: yesterday, prompt: "Which visits did we have yesterday?", expected_tool_args: {day: {$date: -1}}, tags: [relative-date]}
      - {case_id: de, prompt: "Welche Termine haben wir heute?", expected_tool_args: {day: {$date: 0}}, tags: [de, relative-date]}
  - tool: visits.move
    cases:
      - {case_id: plain, prompt: Move visit 6 to 2027-03-05., expected_tool_args: {visit_id: 6, day: 2027-03-05}}
      - {case_id: postpone, prompt: Postpone visit 11 until 20 May 2027., expected_tool_args: {visit_id: 11, day: 2027-05-20}}
  - tool: visits.cancel
    cases:
      - {case_id: plain, prompt: Cancel visit 6., expected_tool_args: {visit_id: 6}}
      - {case_id: call-off, prompt: Call off visit 18., expected_tool_args: {visit_id: 18}}
      - case_id: yes-please
        history:
          - {role: user, content: The customer of visit 9 is away that day.}
          - {role: assistant, content: "Shall I cancel visit 9?"}
        prompt: Yes, please.
        expected_tool_args: {visit_id: 9}
        tags: [follow-up]
      - case_id: and-move
        prompt: Cancel visit 2, and move visit 3 to tomorrow.
        expected_calls:
          - {tool: visits.cancel, expected_tool_args: {visit_id: 2}}
          - {tool: visits.move, expected_tool_args: {visit_id: 3, day: {$date: 1}}}
        tags: [parallel, relative-date]
  - tool: stock.check
    cases:
      - {case_id: plain, prompt: Check the stock of part RCD-30., expected_tool_args: {sku: RCD-30}}
      - {case_id: any-left, prompt: "Have we any MCB-B16 left?", expected_tool_args: {sku: MCB-B16}}
      - case_id: de-follow-up
        history:
          - {role: user, content: "Wie viele RCD-30 haben wir auf Lager?"}
          - {role: assistant, tool_calls: [{id: stock0001, function: {name: stock.check, arguments: {sku: RCD-30}}}]}
          - {role: tool, tool_call_id: stock0001, content: {quantity: 4}}
          - {role: assistant, content: Es sind noch vier da.}
        prompt: "Und MCB-B16?"
        expected_tool_args: {sku: MCB-B16}
        tags: [de, follow-up]
      - case_id: de-two
        prompt: Prüfe den Bestand von RCD-30 und von MCB-C20.
        expected_calls:
          - {tool: stock.check, expected_tool_args: {sku: RCD-30}}
          - {tool: stock.check, expected_tool_args: {sku: MCB-C20}}
        tags: [de, parallel]
  - tool: stock.receive
    cases:
      - {case_id: plain, prompt: Add 20 of RCD-30 to the stock., expected_tool_args: {sku: RCD-30, quantity: 20}}
      - {case_id: dozen, prompt: A dozen MCB-B16 just arrived., expected_tool_args: {sku: MCB-B16, quantity: 12}}
  - tool: stock.take
    cases:
      - {case_id: plain, prompt: Take 2 of RCD-30 out of the stock., expected_tool_args: {sku: RCD-30, quantity: 2}}
      - {case_id: used, prompt: I used five MCB-B16 from the shelf., expected_tool_args: {sku: MCB-B16, quantity: 5}}
  - tool: invoices.create
    cases:
      - {case_id: plain, prompt: Write an invoice of 480 EUR for job 14., expected_tool_args: {job_id: 14, amount: 480, currency: EUR}}
      - {case_id: pounds, prompt: Bill 99.50 pounds for job 3., expected_tool_args: {job_id: 3, amount: 99.5, currency: GBP}}
  - tool: invoices.list
    cases:
      - {case_id: plain, prompt: List the paid invoices., expected_tool_args: {paid: true}}
      - {case_id: outstanding, prompt: "Which invoices are still outstanding?", expected_tool_args: {paid: false}}
  - tool: invoices.mark_paid
    cases:
      - {case_id: plain, prompt: Mark invoice 52 as paid., expected_tool_args: {invoice_id: 52}}
      - {case_id: money-in, prompt: The money for invoice 40 came in., expected_tool_args: {invoice_id: 40}}
  - tool: invoices.void
    persona: admin
    cases:
      - {case_id: plain, prompt: Void invoice 52., expected_tool_args: {invoice_id: 52}, match_mode: exact}
      - {case_id: mistake, prompt: Invoice 61 was a mistake. Withdraw it., expected_tool_args: {invoice_id: 61}}
  - tool: notes.create
    cases:
      - {case_id: plain, prompt: "Save a note: the van needs new tyres.", expected_tool_args: {text: {$regex: tyres, $flags: i}}, answer: {text: the van needs new tyres}}
      - {case_id: tagged, prompt: "Note that the meter is in the cellar, and tag it access.", expected_tool_args: {text: {$regex: cellar}, tags: [access]}, answer: {text: the meter is in the cellar, tags: [access]}}
  - tool: notes.search
    cases:
      - {case_id: plain, prompt: Search the notes for asbestos., expected_tool_args: {query: asbestos}}
      - {case_id: remember, prompt: "Did I write anything down about the ladder?", expected_tool_args: {query: {$regex: ladder}}, answer: {query: ladder}}
  - tool: image.generate
    target_kind: host-tool
    target_host: theseus
    description: Draw a picture
    parameters:
      type: object
      properties: {prompt: {type: string}, width: {type: integer}, height: {type: integer}}
      required: [prompt]
    cases:
      - {case_id: logo, prompt: "Draw a lightning logo, 256 by 256.", expected_tool_args: {prompt: {$regex: lightning, $flags: i}, width: 256, height: 256}, answer: {prompt: a lightning logo, width: 256, height: 256}}
