description: The simulated alarms that are open now. Each record of the topic replaces its router's row.
topic: alarms
format: json
primary_key: [router]
delete_when: state = 'cleared'
columns:
  router: {type: text, metadata: key}
  state: text
  cpu: double
  reported_at: {type: timestamp, metadata: timestamp}
