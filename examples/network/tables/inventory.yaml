description: A simulated daily snapshot of the routers.
files: "feeds/inventory/*.csv"
columns:
  day: date
  router: text
  city: text
  region: text
time: day
partition: 1d
settle: 0s
checks:
  one_region_a_city: {fd: {from: [city], to: [region]}}
