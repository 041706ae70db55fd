package dev.dvt.connectors.folder;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty folder. */
public abstract class FolderFixture {
    @TempDir
    protected Path project;

    protected TestingFolder folder;

    @BeforeEach
    final void openFolder() {
        folder = new TestingFolder(project, Map.of());
    }

    @AfterEach
    final void closeFolder() {
        folder.close();
    }
}
