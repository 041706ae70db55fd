package dev.dvt.activities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.FolderStore;
import dev.dvt.federation.store.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunsTest {
    private final Instant now = Instant.now().plus(Duration.ofDays(30));

    @TempDir
    Path folder;

    private RunLedger run(Runs runs, int daysOld, @Nullable String snapshot) {
        Instant started = now.minus(Duration.ofDays(daysOld));
        RunLedger ledger = new RunLedger(runs.store(), runs.newRun(started, daysOld + " " + snapshot));
        runs.store()
                .once(
                        ledger.requestKey(),
                        RunRequest.class,
                        _ -> new RunRequest("run", List.of(), "", snapshot, null, started.toEpochMilli()));
        return ledger;
    }

    @Test
    void onlyRunsThatNobodyHasWorkedOnForSevenDaysAreSwept() {
        Runs runs = new Runs(new FolderStore(folder), "", "project");
        run(runs, 8, null);
        run(runs, 9, "ended").conclude(1, false);
        RunLedger waiting = run(runs, 12, "waiting for a worker");
        RunLedger retried = run(runs, 11, null);
        runs.store()
                .once(
                        retried.nextAttempt().requestKey(),
                        RunRequest.class,
                        _ -> new RunRequest("run", List.of(), "", null, null, now.toEpochMilli()));
        RunLedger recent = run(runs, 6, null);
        runs.sweepExpired(now);
        assertThat(runs.ids())
                .containsExactly(
                        waiting.run().id(), retried.run().id(), recent.run().id());
    }

    @Test
    void workThatWasBegunAndLostIsNotBegunAgain() {
        RunLedger ledger = run(new Runs(new FolderStore(folder), "", "project"), 0, null);
        assertThatThrownBy(() -> ledger.atMostOnce("lost", String.class, () -> {
                    throw DvtException.cancelled();
                }))
                .isInstanceOf(DvtException.class);
        assertThat(ledger.atMostOnce("lost", String.class, () -> "again")).isEmpty();
        assertThat(ledger.atMostOnce("done", String.class, () -> "first")).contains("first");
        assertThat(ledger.atMostOnce("done", String.class, () -> "again")).contains("first");
    }

    @Test
    void historyGetsNoLiteralOfAnError() {
        Failure failure = new Failure(
                "DVT301",
                "Cannot run the model's SQL: Could not convert string 'it''s secret' to INT32\nLINE 1: 'more'",
                "mend it");
        assertThat(failure.shortMessage())
                .startsWith("DVT301 Cannot run the model's SQL: Could not convert string '...' (hint: mend it)");
    }

    @Test
    void aScratchFolderOfADeadProcessIsSweptAndALiveOneIsNot() throws IOException {
        Path dead = Files.createDirectories(folder.resolve("dead/spill"));
        try (ScratchFolder live = ScratchFolder.take(folder, "live").orElseThrow()) {
            assertThat(dead).doesNotExist();
            assertThat(ScratchFolder.take(folder, "live")).isEmpty();
            assertThat(live.path()).exists();
        }
        assertThat(folder).isEmptyDirectory();
    }
}
