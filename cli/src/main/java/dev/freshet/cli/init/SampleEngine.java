package dev.freshet.cli.init;

import dev.freshet.analyzer.validation.SqlValidator;
import dev.freshet.definitions.compile.CatalogCompiler;
import dev.freshet.definitions.compile.ChangeValidator;
import dev.freshet.definitions.compile.CompilationResult;
import dev.freshet.definitions.yaml.DefinitionFile;
import dev.freshet.engine.SqlEngine;
import dev.freshet.engine.SqlSession;
import dev.freshet.formats.RawTable;
import dev.freshet.formats.sample.SampleReader;
import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.catalog.Table;
import dev.freshet.model.error.ErrorCode;
import dev.freshet.model.error.FreshetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** An engine with read access to the samples, and a scratch directory that is deleted on close. */
final class SampleEngine implements AutoCloseable {
    private static final long ENGINE_MEMORY = 1L << 30;

    private final Path scratch;
    private final SqlEngine engine;
    private final SqlSession session;
    private final SqlValidator guard;
    private final CatalogCompiler compiler;

    SampleEngine(List<Path> samples) throws IOException {
        scratch = Files.createTempDirectory("freshet-init");
        List<Path> directories = Stream.concat(
                        Stream.of(scratch), samples.stream().map(Path::getParent))
                .distinct()
                .toList();
        engine = new SqlEngine(new SqlEngine.ResourceLimits(
                directories, scratch, ENGINE_MEMORY, Runtime.getRuntime().availableProcessors()));
        session = engine.openSession();
        guard = new SqlValidator(engine);
        compiler = new CatalogCompiler(engine);
    }

    SampleReader createReader() {
        return new SampleReader(session, scratch);
    }

    RawTable compile(String yaml) {
        CompilationResult compiled =
                compiler.compile(Catalog.EMPTY, List.of(DefinitionFile.of("proposed", yaml)), ChangeValidator.NONE);
        if (!compiled.problems().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_DEFINITION,
                    "No definition fits the samples. "
                            + compiled.problems().get(0).message());
        }
        Table table = compiled.tables().get(0);
        return RawTable.of(guard, table.definition(), table.schema());
    }

    @Override
    public void close() {
        session.close();
        engine.close();
        FileUtils.deleteQuietly(scratch.toFile());
    }
}
