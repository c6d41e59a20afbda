description: The daily reports of JHU CSSE (CC BY 4.0). Each file is a snapshot of cumulative counts by place.
files: "feeds/{month}-{day}-{year}.csv"
columns:
  province: {type: text, from: [Province/State, Province_State]}
  country: {type: text, from: [Country/Region, Country_Region]}
  last_update:
    type: timestamp
    from: [Last Update, Last_Update]
    format: [iso, "%m/%d/%y %H:%M", "%m/%d/%Y %H:%M"]
  confirmed: int
  deaths: int
  recovered: int
time: file_time
partition: 1d
checks:
  outcomes_within_cases:
    assert: "coalesce(deaths, 0) + coalesce(recovered, 0) <= confirmed"
    by: [country]
