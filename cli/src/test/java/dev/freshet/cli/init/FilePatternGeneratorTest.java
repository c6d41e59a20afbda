package dev.freshet.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.model.definition.FilePattern;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilePatternGeneratorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            f/2025/01/02/east_1.csv.gz f/2025/01/03/west_1.csv.gz | f/{year}/{month}/{day}/{file}_*.csv.gz
            f/polls_20250102T1030.csv                             | f/polls_{year}{month}{day}T{hour}{minute}.csv
            f/year=2025/month=01/day=02/part-0001.parquet         | f/year={year}/month={month}/day={day}/part-*.parquet
            f/2025-01-02_07.csv                                   | f/{year}-{month}-{day}_*.csv
            f/01-22-2020.csv f/02-01-2020.csv                     | f/{month}-{day}-{year}.csv
            f/22.01.2020.csv                                      | f/{day}.{month}.{year}.csv
            f/01-02-2020.csv f/02-01-2020.csv                     | f/*.csv
            f/a/cpu.csv f/b/disk_7.csv                            | f/{directory}/{file}.csv
            f/x1.csv f/a/b/x2.csv                                 | f/**/x*.csv
            f/app.log f/app.log.1                                 | f/app.log*
            f/a.csv f/b.csv.gz                                    | f/{file}.csv*
            f/part-00000-3f2b8c1e-7a4d-4e09-b6c5-91d0e8a7f234.c000.json | f/part-*.c*.json
            f/stream-1-2025-03-10-10-00-00-3f2b8c1e-2004-1012-b6c5-91d0e8a7f234 | f/stream-*-{year}-{month}-{day}-{hour}-{minute}-{second}-*
            f/export_9fa3c1e7b2.csv.bz2                           | f/export_*.csv.bz2
            f/year=2025/month=3/city=Oslo/000000_0                | f/year={year}/month={month}/city={city}/*
            f/month=2025-03/a.csv                                 | f/month={month_2}/a.csv
            f/{odd}.csv                                           | f/?odd?.csv
            """)
    void matchesSamplesWithoutGuessingDateOrder(String samples, String expected) {
        List<String> paths = List.of(samples.split(" "));
        String pattern = FilePatternGenerator.generatePattern(paths, Set.of(), Optional.empty());
        assertThat(pattern).isEqualTo(expected);
        assertThat(paths).allMatch(FilePattern.parse(pattern)::matches);
    }
}
