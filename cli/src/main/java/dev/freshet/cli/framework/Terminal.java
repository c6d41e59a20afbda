package dev.freshet.cli.framework;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;

/** Writes results to standard output and everything else to standard error. Colour is used only on a terminal. */
public final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");
    private static final Duration PROGRESS_PERIOD = Duration.ofSeconds(1);
    private static final String CLEAR_LINE = "\r\033[K";

    public enum Colour {
        PLAIN("0"),
        BOLD("1"),
        FAINT("2"),
        RED("31"),
        GREEN("32"),
        YELLOW("33");

        private final String code;

        Colour(String code) {
            this.code = code;
        }
    }

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean interactive;

    public Terminal(CommandLine command) {
        this.out = command.getOut();
        this.err = command.getErr();
        this.interactive = command.getColorScheme().ansi().enabled();
    }

    /** Escapes line breaks and other control characters, so that data cannot inject terminal escape sequences. */
    public static String escapeControls(String text) {
        return CONTROL.matcher(text).replaceAll(control -> switch (control.group()) {
            case "\n" -> "\\\\n";
            case "\t" -> "\\\\t";
            case "\r" -> "\\\\r";
            default -> "\\\\u%04x".formatted((int) control.group().charAt(0));
        });
    }

    public PrintWriter getOut() {
        return out;
    }

    /** Prints a line of the result verbatim. */
    public void printLine(String text) {
        out.print(text + "\n");
    }

    /** Prints a line of the result that may contain untrusted data. */
    public void printEscaped(String text) {
        printLine(escapeControls(text));
    }

    /** Prints a message that is not part of the result. */
    public void printNote(String text) {
        out.flush();
        text.lines().forEach(line -> err.println(colorize(Colour.FAINT, line)));
    }

    public void printError(String message) {
        out.flush();
        String lines = message.lines().map(Terminal::escapeControls).collect(Collectors.joining("\n  "));
        err.println(colorize(Colour.RED, "error:") + " " + lines);
    }

    /** Escapes control characters and applies a colour. */
    public String colorize(Colour colour, String text) {
        return interactive && colour != Colour.PLAIN
                ? "\033[" + colour.code + "m" + escapeControls(text) + "\033[0m"
                : escapeControls(text);
    }

    /** Runs {@code work}. On a terminal, prints the status and the elapsed time once a second. */
    public <T> T withProgress(Supplier<String> statusSupplier, Supplier<T> work) {
        if (!interactive) {
            return work.get();
        }
        long start = System.nanoTime();
        AtomicBoolean done = new AtomicBoolean();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Runnable show = () -> {
            String text = statusSupplier.get() + " ("
                    + Duration.ofNanos(System.nanoTime() - start).toSeconds() + "s)";
            synchronized (done) {
                err.print(done.get() ? "" : CLEAR_LINE + colorize(Colour.FAINT, text));
                err.flush();
            }
        };
        Future<?> progressTask = timer.scheduleWithFixedDelay(
                show, PROGRESS_PERIOD.toMillis(), PROGRESS_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
        try {
            return work.get();
        } finally {
            progressTask.cancel(true);
            timer.shutdown();
            synchronized (done) {
                done.set(true);
                err.print(CLEAR_LINE);
                err.flush();
            }
        }
    }
}
