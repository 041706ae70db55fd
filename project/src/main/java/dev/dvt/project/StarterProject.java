package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;

/** The project that {@code dvt init} writes. It needs no server. */
public final class StarterProject {
    /** Each is a resource of the same name under {@code starter}. */
    private static final List<String> FILES = List.of(
            Profile.FILE,
            "landing/orders.csv",
            "seeds/customers.csv",
            "models/sources.yml",
            "models/schema.yml",
            "models/customer_orders.sql",
            "models/revenue_by_region.sql",
            Layout.FILE);

    private static final String GITIGNORE = ".gitignore";
    private static final List<String> IGNORED =
            List.of("target/", "logs/", ".dvt/", "dbt_packages/", "data/", ".env", ".user.yml");

    private StarterProject() {}

    /**
     * Writes all of it, or nothing if any of its files exists. Only a .gitignore may be there already.
     *
     * @return the lines that such a .gitignore lacks
     */
    public static List<String> write(Path folder) {
        for (String file : FILES.reversed()) {
            if (ProjectFiles.exists(folder.resolve(file))) {
                throw new DvtException(
                        ErrorCode.FILE_EXISTS,
                        "Cannot start a project, one of its files exists: " + folder.resolve(file),
                        "name a new folder, as in dvt init my_project");
            }
        }
        String name = Verbatim.yaml(projectName(folder));
        for (String file : FILES) {
            Disk.write(folder.resolve(file), Disk.resource("starter/" + file).replace("PROJECT_NAME", name));
        }
        Path gitignore = folder.resolve(GITIGNORE);
        if (ProjectFiles.exists(gitignore)) {
            List<String> present =
                    Disk.readText(gitignore).lines().map(String::strip).toList();
            return IGNORED.stream().filter(line -> !present.contains(line)).toList();
        }
        Disk.write(gitignore, String.join("\n", IGNORED) + "\n");
        return List.of();
    }

    /** dbt wants an identifier that is not the name of one of its own packages, or of what Jinja has in scope. */
    private static String projectName(Path folder) {
        String name = Verbatim.plainName(String.valueOf(folder.getFileName())).replaceAll("\\W", "_");
        return name.matches(
                        "[\\d_].*|dbt(_.*)?|dvt|config|target|source|ref|var|model|this|adapter|schema|database|graph|flags|log|modules")
                ? "project_" + name
                : name;
    }
}
