package dev.dvt.cli.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.TestingServer;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipInputStream;

/** Looks for the databases' password wherever DVT writes. */
final class Leaks {
    private final Report report;
    private final List<Path> folders;
    private final Map<Path, FileTime> searched = new HashMap<>();

    Leaks(Report report, List<Path> folders) {
        this.report = report;
        this.folders = folders;
    }

    void search(String place, String text) {
        if (text.contains(TestingServer.PASSWORD)) {
            report.problem("The password is in " + place);
        }
    }

    /** Searches the files that have changed, archives from within. */
    synchronized void searchFiles() {
        for (Path file : folders.stream()
                .flatMap(folder -> Site.below(folder).stream())
                .filter(Files::isRegularFile)
                .toList()) {
            try {
                FileTime changed = Files.getLastModifiedTime(file);
                if (!changed.equals(searched.put(file, changed))) {
                    search(file.toString(), new String(Files.readAllBytes(file), ISO_8859_1));
                    searchArchive(file);
                }
            } catch (IOException inFlux) {
                // A worker is writing the file, or has removed it.
                searched.remove(file);
            }
        }
    }

    private void searchArchive(Path file) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(file))) {
            while (zip.getNextEntry() != null) {
                search(file.toString(), new String(zip.readAllBytes(), ISO_8859_1));
            }
        }
    }

    void searchHistories(String temporalAddress, Set<WorkflowExecution> workflows) {
        WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(WorkflowServiceStubsOptions.newBuilder()
                .setTarget(temporalAddress)
                .build());
        try {
            WorkflowClient client = WorkflowClient.newInstance(service);
            for (WorkflowExecution workflow : workflows) {
                // As bytes, since the JSON form holds payloads in Base64.
                String history = client.fetchHistory(workflow.getWorkflowId(), workflow.getRunId())
                        .getHistory()
                        .toByteString()
                        .toString(ISO_8859_1);
                assertThat(history).as("payloads can be read").contains("\"project\":\"shop\"");
                search("the history of " + workflow.getWorkflowId(), history);
            }
        } finally {
            service.shutdownNow();
        }
    }
}
