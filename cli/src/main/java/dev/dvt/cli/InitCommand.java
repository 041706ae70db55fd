package dev.dvt.cli;

import dev.dvt.project.StarterProject;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code init [NAME]}: starts a project in a folder of that name, or in the working directory. */
final class InitCommand {
    private InitCommand() {}

    static int run(Command command) {
        Optional<String> name = command.words().takeOperand();
        command.words().requireEmpty("init");
        Path folder = command.shell().directory().resolve(name.orElse("")).normalize();
        List<String> unignored = StarterProject.write(folder);
        Console console = command.console();
        console.data("Started a project in " + folder);
        if (!unignored.isEmpty()) {
            console.data("Its .gitignore is as it was. Add these lines: " + String.join(" ", unignored));
        }
        console.data("To build it, run dvt build in that folder");
        return 0;
    }
}
