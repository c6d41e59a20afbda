package dev.freshet.standalone.demo;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files that the simulated network's collectors write for a time range. */
record FeedFiles(Instant start, Duration length) {
    /** {@code link_bps} ignores polls that are more than twice this far apart. */
    static final Duration POLL_INTERVAL = Duration.ofSeconds(10);

    private static final DateTimeFormatter FILE_TIME_FORMAT =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss").withZone(ZoneOffset.UTC);
    private static final int MAX_JITTER_SECONDS = 2;
    private static final int FAULTY_CPU_VALUE = 255;

    record File(String path, String content) {}

    /** The polls of a region's routers. */
    File createSnmpFile(String region, Predicate<Router> faulty) {
        String rows = formatLines((router, scheduledTime) -> {
            Instant time =
                    scheduledTime.plusSeconds(router.createRandom(scheduledTime).nextInt(MAX_JITTER_SECONDS + 1));
            StringBuilder polls = new StringBuilder();
            for (int iface = 0; router.region().equals(region) && iface < Router.INTERFACES.size(); iface++) {
                double cpu = faulty.test(router) ? FAULTY_CPU_VALUE : roundToTenths(router.getCpuPercent(time));
                polls.append(time + "," + router.name() + "," + Router.INTERFACES.get(iface) + ","
                        + router.getOctets(iface, time) + "," + cpu + "\n");
            }
            return polls.toString();
        });
        return new File(formatPath("snmp/" + region, "csv"), "polled_at,router,iface,octets,cpu\n" + rows);
    }

    /** The probes, with their delays multiplied by {@code scale}; a value other than 1 simulates a wrong unit. */
    File createProbeFile(int scale) {
        return new File(
                formatPath("mpls/probes", "json"),
                formatLines((router, time) -> "{\"probed_at\":\"" + time + "\",\"ingress\":\"" + router.name()
                        + "\",\"egress\":\"" + router.getEgress().name()
                        + "\",\"delay_ms\":" + roundToTenths(router.getDelayMillis(time) * scale)
                        + ",\"sent\":100,\"lost\":"
                        + (router.isFlapping(time) ? router.createRandom(time).nextInt(9) : 0) + "}\n"));
    }

    File createSyslogFile() {
        return new File(formatPath("syslog/routers", "log"), formatLines((router, time) -> {
            String from = time + " " + router.name();
            if (router.isFlapping(time) && router.createRandom(time).nextInt(5) == 0) {
                return from + " %LINK-3-UPDOWN: Interface " + Router.INTERFACES.get(0) + ", changed state to down\n";
            }
            boolean isSyncDue =
                    time.getEpochSecond() / POLL_INTERVAL.toSeconds() % Router.ALL.size() == router.number();
            return isSyncDue ? from + " %NTP-6-SYNC: Clock is synchronised\n" : "";
        }));
    }

    File createInventoryFile() {
        LocalDate day = LocalDate.ofInstant(start, ZoneOffset.UTC);
        return new File(
                "feeds/inventory/" + day + ".csv",
                Router.ALL.stream()
                        .map(router -> day + "," + router.name() + "," + router.city() + "," + router.region() + "\n")
                        .collect(Collectors.joining("", "day,router,city,region\n", "")));
    }

    private String formatLines(BiFunction<Router, Instant, String> formatter) {
        List<Instant> polls = Stream.iterate(start, start.plus(length)::isAfter, time -> time.plus(POLL_INTERVAL))
                .toList();
        return polls.stream()
                .flatMap(time -> Router.ALL.stream().map(router -> formatter.apply(router, time)))
                .collect(Collectors.joining());
    }

    private String formatPath(String prefix, String extension) {
        return "feeds/" + prefix + "_" + FILE_TIME_FORMAT.format(start) + "." + extension;
    }

    private static double roundToTenths(double value) {
        return (double) Math.round(value * 10) / 10;
    }
}
