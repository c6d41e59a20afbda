package dev.freshet.scheduler.lineage;

import dev.freshet.model.catalog.Table;
import dev.freshet.model.definition.Feed;
import dev.freshet.model.definition.TopicName;
import dev.freshet.model.time.Times;
import dev.freshet.service.kafka.KafkaClusters;
import dev.freshet.store.object.S3Location;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineage.InputDataset;
import io.openlineage.client.OpenLineage.OutputDataset;
import io.openlineage.client.OpenLineage.RunEvent;
import io.openlineage.client.OpenLineage.RunEvent.EventType;
import io.openlineage.client.utils.UUIDUtils;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Converts runs to OpenLineage events. A table is both a dataset and the job that produces it. */
final class LineageEventFactory {
    private static final String DIALECT = "duckdb";

    private final OpenLineage model = new OpenLineage(URI.create("pkg:maven/dev.freshet/freshet"));
    private final String namespace;
    private final String landing;

    LineageEventFactory(String namespace, String landing) {
        this.namespace = namespace;
        this.landing = landing;
    }

    /**
     * Returns the start event and the end event. The run id is derived from the commit, so a redelivery has the same
     * id.
     */
    List<RunEvent> createEvents(LineageRun run) {
        Table table = run.table();
        UUID id = UUIDUtils.generateStaticUUID(
                run.endedAt(), (table.id() + "/" + run.version()).getBytes(StandardCharsets.UTF_8));
        OpenLineage.RunFacetsBuilder facets = model.newRunFacetsBuilder();
        run.span()
                .filter(span -> !Times.isLimit(span.start()) && !Times.isLimit(span.end()))
                .ifPresent(span ->
                        facets.nominalTime(model.newNominalTimeRunFacet(toUtc(span.start()), toUtc(span.end()))));
        OpenLineage.RunEventBuilder event =
                model.newRunEventBuilder().job(createJob(table)).inputs(createInputs(run));
        RunEvent start = event.eventType(EventType.START)
                .eventTime(toUtc(run.startedAt()))
                .run(model.newRun(id, facets.build()))
                .outputs(List.of(createDatasetBuilder(table)
                        .facets(createDatasetFacets(table).build())
                        .build()))
                .build();
        run.error().ifPresent(error -> facets.errorMessage(model.newErrorMessageRunFacet(error, "SQL", null)));
        RunEvent end = event.eventType(run.failed() ? EventType.FAIL : EventType.COMPLETE)
                .eventTime(toUtc(run.endedAt()))
                .run(model.newRun(id, facets.build()))
                .outputs(run.failed() ? start.getOutputs() : List.of(createOutputDataset(run)))
                .build();
        return List.of(start, end);
    }

    private OpenLineage.Job createJob(Table table) {
        OpenLineage.JobFacetsBuilder facets = model.newJobFacetsBuilder()
                .jobType(model.newJobTypeJobFacet(
                        "BATCH", "FRESHET", table.findFeed().isPresent() ? "LOAD" : "UPDATE", null));
        table.findDerivation().ifPresent(derivation -> facets.sql(model.newSQLJobFacet(derivation.sql(), DIALECT)));
        return model.newJob(namespace, table.name(), facets.build());
    }

    private List<InputDataset> createInputs(LineageRun run) {
        return Stream.concat(
                        run.table().findFeed().map(this::createFeedDataset).stream(),
                        run.table().sources().stream().map(source -> createSourceDataset(source.name(), run)))
                .toList();
    }

    /** A feed is one dataset, named by its pattern. A dataset for each file would overload a catalog. */
    private InputDataset createFeedDataset(Feed feed) {
        if (feed.topic().isPresent()) {
            TopicName topic = feed.topic().get().topic();
            return model.newInputDatasetBuilder()
                    .namespace("kafka://" + topic.cluster().orElse(KafkaClusters.DEFAULT_NAME))
                    .name(topic.name())
                    .build();
        }
        Optional<S3Location> bucket = S3Location.parse(landing);
        return model.newInputDatasetBuilder()
                .namespace(bucket.map(location -> "s3://" + location.bucket()).orElse("file"))
                .name(bucket.map(S3Location::prefix)
                                .orElseGet(
                                        () -> Path.of(landing).toAbsolutePath().normalize() + "/")
                        + feed.files())
                .build();
    }

    private InputDataset createSourceDataset(String name, LineageRun run) {
        OpenLineage.DatasetFacetsBuilder facets = model.newDatasetFacetsBuilder();
        Optional.ofNullable(run.sourceVersions().get(name))
                .map(this::createVersionFacet)
                .ifPresent(facets::version);
        return model.newInputDatasetBuilder()
                .namespace(namespace)
                .name(name)
                .facets(facets.build())
                .build();
    }

    private OutputDataset createOutputDataset(LineageRun run) {
        return createDatasetBuilder(run.table())
                .facets(createDatasetFacets(run.table())
                        .version(createVersionFacet(run.version()))
                        .build())
                .outputFacets(model.newOutputDatasetOutputFacetsBuilder()
                        .outputStatistics(model.newOutputStatisticsOutputDatasetFacetBuilder()
                                .rowCount(run.rowCount())
                                .build())
                        .build())
                .build();
    }

    private OpenLineage.OutputDatasetBuilder createDatasetBuilder(Table table) {
        return model.newOutputDatasetBuilder().namespace(namespace).name(table.name());
    }

    private OpenLineage.DatasetFacetsBuilder createDatasetFacets(Table table) {
        OpenLineage.DatasetFacetsBuilder facets = model.newDatasetFacetsBuilder()
                .schema(model.newSchemaDatasetFacet(table.schema().columns().stream()
                        .map(column -> model.newSchemaDatasetFacetFieldsBuilder()
                                .name(column.name())
                                .type(column.type())
                                .build())
                        .toList()));
        table.definition()
                .description()
                .ifPresent(text -> facets.documentation(model.newDocumentationDatasetFacet(text, "text/plain")));
        return facets;
    }

    private OpenLineage.DatasetVersionDatasetFacet createVersionFacet(long version) {
        return model.newDatasetVersionDatasetFacet(Long.toString(version));
    }

    private static ZonedDateTime toUtc(Instant time) {
        return time.atZone(ZoneOffset.UTC);
    }
}
