package dev.freshet.bench;

import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** {@code bench/run NAME... [key=value...]}. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Scenario> scenarios = findScenarios();
        Map<String, String> options = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (String argument : arguments) {
            String[] option = argument.split("=", 2);
            if (option.length == 2) {
                options.put(option[0], option[1]);
            } else {
                names.add(argument);
            }
        }
        if (names.isEmpty() || !scenarios.keySet().containsAll(names)) {
            System.out.println("Usage: bench/run NAME... [key=value...]");
            scenarios.forEach((name, scenario) -> new BenchReport().printLine(name, scenario.getDescription()));
            System.exit(names.isEmpty() ? 0 : 2);
        }
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        for (String name : names) {
            System.out.println(name);
            Objects.requireNonNull(scenarios.get(name)).run(new BenchOptions(options), new BenchReport());
        }
        System.exit(0);
    }

    private static Map<String, Scenario> findScenarios() throws IOException, ReflectiveOperationException {
        Map<String, Scenario> scenarios = new TreeMap<>();
        for (ClassPath.ClassInfo found : ClassPath.from(ClassLoader.getSystemClassLoader())
                .getTopLevelClassesRecursive(Bench.class.getPackageName())) {
            Class<?> type = found.load();
            if (Scenario.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                Scenario scenario =
                        type.asSubclass(Scenario.class).getConstructor().newInstance();
                scenarios.put(scenario.getName(), scenario);
            }
        }
        return scenarios;
    }
}
