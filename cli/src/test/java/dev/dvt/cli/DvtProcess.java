package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A dvt command in a process of its own, as a user starts it. */
public final class DvtProcess {
    public record Result(int exitCode, String output) {}

    private final Process process;
    private final Path output;

    public DvtProcess(Path directory, Map<String, String> environment, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(program());
        command.addAll(List.of(arguments));
        output = Files.createTempFile("dvt-output", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** Sends SIGTERM, which the JVM treats as it does Ctrl-C. */
    void interrupt() {
        process.destroy();
    }

    public void kill() {
        process.destroyForcibly();
    }

    /** Ends it in good order if it will, and by force if not. */
    void stop() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join().destroyForcibly();
        output.toFile().delete();
    }

    /** Sends a signal that Java cannot, such as STOP. */
    public void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, String.valueOf(process.pid()))
                        .start()
                        .waitFor())
                .isZero();
    }

    public String outputSoFar() throws IOException {
        return new String(Files.readAllBytes(output), UTF_8);
    }

    /** The launcher that the property {@code dvt.launcher} names, or else the classes under test. */
    private static List<String> program() {
        String launcher = System.getProperty("dvt.launcher");
        return launcher != null
                ? List.of(launcher)
                : List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + Path.of("jvm.options").toAbsolutePath(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName());
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public Result await() throws IOException, InterruptedException {
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES))
                    .as("the command ends")
                    .isTrue();
            return new Result(process.exitValue(), Files.readString(output));
        } finally {
            process.destroyForcibly();
            Files.delete(output);
        }
    }
}
