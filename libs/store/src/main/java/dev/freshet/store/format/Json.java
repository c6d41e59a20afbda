package dev.freshet.store.format;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.annotation.JsonAppend;
import com.fasterxml.jackson.databind.cfg.ContextAttributes;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.freshet.model.directory.Commit;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import dev.freshet.store.object.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of stored documents and of messages between services. Field names come from {@link JsonProperty}, and a
 * member of a sealed interface has its {@code JsonTypeName} under {@code @type}.
 *
 * <p>A field is required unless it is an {@link Optional} or declares a {@link JsonProperty#defaultValue}. An unknown field is ignored, so a writer
 * lists under {@code requires} the features without which its document would be misread.
 */
public final class Json {
    private static final String REQUIRES = "requires";
    private static final List<String> SUPPORTED_FEATURES = List.of("format-2");

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new FormatRules())
            .addHandler(new FeatureCheck())
            .defaultAttributes(ContextAttributes.getEmpty().withSharedAttribute(REQUIRES, SUPPORTED_FEATURES))
            .addMixIn(Commit.class, RequiresFeatures.class)
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .visibility(PropertyAccessor.GETTER, JsonAutoDetect.Visibility.NONE)
            .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_ABSENT, JsonInclude.Include.ALWAYS))
            .disable(
                    SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                    SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
                    SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    /** Adds {@code requires} to the documents of a type, as its annotation or as a mix-in. */
    @JacksonAnnotationsInside
    @Retention(RetentionPolicy.RUNTIME)
    @JsonAppend(attrs = @JsonAppend.Attr(REQUIRES))
    public @interface ListsFeatures {}

    @ListsFeatures
    private interface RequiresFeatures {}

    private Json() {}

    public static byte[] encode(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the document at {@code key}; empty if the key does not exist. */
    public static <T> Optional<T> read(ObjectStore store, String key, Class<T> type) {
        return store.read(key).map(json -> decode(json, type, "'" + key + "'"));
    }

    /** Decodes a message from another service. */
    public static <T> T decode(byte[] json, Class<T> type) {
        return decode(json, type, "a message");
    }

    private static <T> T decode(byte[] json, Class<T> type, String source) {
        try {
            return MAPPER.readValue(json, type);
        } catch (UnknownFeatureException e) {
            throw new FreshetException(
                    ErrorCode.UNSUPPORTED_STORE, "Cannot read " + source + ": " + e.getOriginalMessage(), e);
        } catch (InvalidTypeIdException e) {
            throw new FreshetException(
                    ErrorCode.DAMAGED_DATA, "Cannot parse " + source + ": unknown @type '" + e.getTypeId() + "'.", e);
        } catch (JsonProcessingException e) {
            throw new FreshetException(
                    ErrorCode.DAMAGED_DATA, "Cannot parse " + source + ": " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class UnknownFeatureException extends JsonMappingException {
        private static final long serialVersionUID = 1L;

        UnknownFeatureException(JsonParser parser, String feature) {
            super(parser, "it requires the feature '" + feature + "', which this release lacks; upgrade Freshet.");
        }
    }

    private static final class FeatureCheck extends DeserializationProblemHandler {
        @Override
        public boolean handleUnknownProperty(
                DeserializationContext context,
                JsonParser parser,
                JsonDeserializer<?> deserializer,
                Object target,
                String name)
                throws IOException {
            if (!name.equals(REQUIRES)) {
                return false;
            }
            if (parser.currentToken() != JsonToken.START_ARRAY) {
                parser.nextToken();
            }
            for (String feature : context.readValue(parser, String[].class)) {
                if (!SUPPORTED_FEATURES.contains(feature)) {
                    throw new UnknownFeatureException(parser, feature);
                }
            }
            return true;
        }
    }

    /** Makes fields required by default, and sealed interfaces polymorphic. */
    private static final class FormatRules extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

        @Override
        public Boolean hasRequiredMarker(AnnotatedMember member) {
            JsonProperty property = member.getAnnotation(JsonProperty.class);
            return property != null && property.defaultValue().isEmpty() && member.getRawType() != Optional.class;
        }

        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            return annotated.getAnnotated() instanceof Class<?> type && isSealedOrMember(type)
                    ? JsonTypeInfo.Value.construct(
                            JsonTypeInfo.Id.SIMPLE_NAME, JsonTypeInfo.As.PROPERTY, "@type", null, false, true)
                    : null;
        }

        @Override
        public List<NamedType> findSubtypes(Annotated annotated) {
            Class<?> type = annotated.getRawType();
            return isOwnSealed(type)
                    ? Stream.of(type.getPermittedSubclasses())
                            .map(NamedType::new)
                            .toList()
                    : List.of();
        }

        private static boolean isSealedOrMember(Class<?> type) {
            return isOwnSealed(type) || Stream.of(type.getInterfaces()).anyMatch(FormatRules::isOwnSealed);
        }

        private static boolean isOwnSealed(Class<?> type) {
            return type.isInterface() && type.isSealed() && type.getName().startsWith("dev.freshet.");
        }
    }
}
