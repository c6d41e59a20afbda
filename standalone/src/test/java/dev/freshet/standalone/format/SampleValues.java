package dev.freshet.standalone.format;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import dev.freshet.model.directory.RowSet;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds a deterministic value of any type that is written as JSON, with every optional part present. */
final class SampleValues {
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private SampleValues() {}

    static Object createRecord(Class<?> type) {
        return create(type, 0, Map.of());
    }

    /** {@code index} is the position in the enclosing record, which makes neighbouring fields differ and times increase. */
    private static Object create(Type type, int index, Map<Type, Type> typeArguments) {
        if (type instanceof TypeVariable<?>) {
            return create(typeArguments.getOrDefault(type, Long.class), index, Map.of());
        }
        Class<?> raw = TypeToken.of(type).getRawType();
        Type[] arguments =
                type instanceof ParameterizedType parameterized ? parameterized.getActualTypeArguments() : new Type[0];
        IntFunction<Object> element = position -> create(arguments[position], index, typeArguments);
        if (raw == Optional.class) {
            return Optional.of(element.apply(0));
        }
        if (Map.class.isAssignableFrom(raw)) {
            return new TreeMap<>(Map.of(element.apply(0), element.apply(1)));
        }
        if (Collection.class.isAssignableFrom(raw)) {
            return Set.class.isAssignableFrom(raw)
                    ? new TreeSet<>(Set.of(element.apply(0)))
                    : List.of(element.apply(0));
        }
        if (raw.isEnum()) {
            return raw.getEnumConstants()[0];
        }
        if (raw.isRecord()) {
            return construct(raw, arguments);
        }
        if (raw.isSealed() && raw.getName().startsWith("dev.freshet.")) {
            return createRecord(findSimplestMember(raw));
        }
        return createScalar(Primitives.wrap(raw), index);
    }

    private static Object construct(Class<?> type, Type[] arguments) {
        Map<Type, Type> typeArguments = new HashMap<>();
        for (int i = 0; i < arguments.length; i++) {
            typeArguments.put(type.getTypeParameters()[i], arguments[i]);
        }
        RecordComponent[] components = type.getRecordComponents();
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(
                    Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor.newInstance(IntStream.range(0, components.length)
                    .mapToObj(i -> create(components[i].getGenericType(), i, typeArguments))
                    .toArray());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot construct a sample of " + type.getName(), e);
        }
    }

    /** The first member that does not contain the interface itself, so that the recursion ends. */
    private static Class<?> findSimplestMember(Class<?> sealed) {
        return Stream.of(sealed.getPermittedSubclasses())
                .filter(member -> member.isRecord()
                        && Stream.of(member.getRecordComponents())
                                .noneMatch(component ->
                                        component.getGenericType().getTypeName().contains(sealed.getName())))
                .findFirst()
                .orElseThrow();
    }

    private static Object createScalar(Class<?> type, int index) {
        return Stream.<Object>of(
                        String.valueOf(index + 1),
                        index + 1,
                        index + 1L,
                        0.5,
                        true,
                        START.plusSeconds(3_600L * index),
                        Duration.ofMinutes(index + 1),
                        ZoneId.of("UTC"),
                        BigDecimal.ONE,
                        new byte[] {1},
                        new long[] {1},
                        RowSet.of(1, 3),
                        TextNode.valueOf("1"))
                .filter(type::isInstance)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no sample of " + type.getName()));
    }
}
