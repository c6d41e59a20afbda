package dev.freshet.standalone.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.reflect.ClassPath;
import dev.freshet.bus.MessageType;
import jakarta.ws.rs.HttpMethod;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the records and enums that the product writes as JSON, by following the components of the root types. */
final class JsonTypes {
    /** The top-level records of stored documents. */
    private static final Set<String> STORED_ROOTS = Set.of(
            "AlertManager.PublicationCursor",
            "AppliedFileStore.AppliedTexts",
            "CatalogLog.Entry",
            "Checkpoint",
            "CheckResultLog.Archive",
            "CheckResultLog.Round",
            "Commit",
            "DetectorState",
            "Outbox.OutboxCursor",
            "SinkCursor",
            "StoreFormat.Marker",
            "StoredAlerts.Document",
            "StoredDefinitionProblems.Stored",
            "WaitingFileStore.Report");

    /** Types in stored documents and in Kafka messages between services. */
    final Set<Class<?>> internal = new HashSet<>();
    /** Types in HTTP bodies and events: all others with explicit names, and those that resource methods use. */
    final Set<Class<?>> external = new HashSet<>();

    JsonTypes() throws IOException {
        List<Class<?>> classes = ClassPath.from(JsonTypes.class.getClassLoader()).getAllClasses().stream()
                .filter(info -> info.getName().startsWith("dev.freshet.")
                        && !info.getName().endsWith("package-info"))
                .<Class<?>>map(ClassPath.ClassInfo::load)
                .toList();
        Stream.of(MessageType.values()).forEach(type -> collect(type.getMessageClass(), internal));
        classes.stream().filter(type -> STORED_ROOTS.contains(getName(type))).forEach(type -> collect(type, internal));
        for (Class<?> type : classes) {
            if (type.isRecord()
                    && !internal.contains(type)
                    && Stream.of(type.getRecordComponents()).anyMatch(JsonTypes::hasExplicitName)) {
                collect(type, external);
            }
            Stream.of(type.getDeclaredMethods())
                    .filter(JsonTypes::isResourceMethod)
                    .forEach(method -> {
                        collect(method.getGenericReturnType(), external);
                        Stream.of(method.getGenericParameterTypes()).forEach(parameter -> collect(parameter, external));
                    });
        }
    }

    /** The class name without its package, such as {@code Commit.Work}. */
    static String getName(Class<?> type) {
        return type.getName().substring(type.getPackageName().length() + 1).replace('$', '.');
    }

    static boolean hasExplicitName(RecordComponent component) {
        return Stream.of(JsonProperty.class, JsonValue.class).anyMatch(component.getAccessor()::isAnnotationPresent);
    }

    private static boolean isResourceMethod(Method method) {
        return Stream.of(method.getAnnotations())
                .anyMatch(annotation -> annotation.annotationType().isAnnotationPresent(HttpMethod.class));
    }

    private static void collect(Type type, Set<Class<?>> types) {
        if (type instanceof ParameterizedType parameterized) {
            collect(parameterized.getRawType(), types);
            Stream.of(parameterized.getActualTypeArguments()).forEach(argument -> collect(argument, types));
        } else if (type instanceof Class<?> own && own.getName().startsWith("dev.freshet.")) {
            if (own.isInterface() && own.isSealed()) {
                Stream.of(own.getPermittedSubclasses()).forEach(member -> collect(member, types));
            } else if ((own.isRecord() || own.isEnum()) && types.add(own) && own.isRecord()) {
                Stream.of(own.getRecordComponents()).forEach(component -> collect(component.getGenericType(), types));
            }
        }
    }
}
