package dev.dvt.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.workflows.ModelWorkflowImpl;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> TOP_DOWN =
            List.of("cli", "worker", "activities", "workflows", "project", "connectors", "federation");

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.dvt");

    @Test
    void dependenciesPointDownOnly() {
        for (int module = 1; module < TOP_DOWN.size(); module++) {
            String[] above = TOP_DOWN.subList(0, module).stream()
                    .map(ArchitectureTest::packages)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(packages(TOP_DOWN.get(module)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(SOURCE);
        }
    }

    @Test
    void workflowsNeedNothingButTheSdk() {
        classes()
                .that()
                .resideInAPackage(packages("workflows"))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages("workflows"), "io.temporal..", "java..", "org.jspecify..")
                .check(SOURCE);
    }

    @Test
    void temporalStaysAboveTheProject() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("project"), packages("connectors"), packages("federation"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.temporal..")
                .check(SOURCE);
    }

    @Test
    void enginesAreReachedOnlyThroughTheirRegistration() {
        noClasses()
                .that()
                .resideOutsideOfPackage(packages("connectors"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.dvt.connectors.*..")
                .check(SOURCE);
    }

    @Test
    void theWorkflowKnowsTheCodeOfAnOvertakenModel() {
        assertThat(ModelWorkflowImpl.SUPERSEDED).isEqualTo(ErrorCode.SUPERSEDED.id());
    }

    private static String packages(String module) {
        return "dev.dvt." + module + "..";
    }
}
