package dev.dvt.project;

import com.hubspot.jinjava.Jinjava;
import com.hubspot.jinjava.JinjavaConfig;
import com.hubspot.jinjava.interpret.JinjavaInterpreter;
import com.hubspot.jinjava.interpret.RenderResult;
import com.hubspot.jinjava.interpret.TemplateError;
import com.hubspot.jinjava.lib.filter.Filter;
import com.hubspot.jinjava.lib.fn.ELFunctionDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Jinjava with dbt's functions. A class of its own, since loading it is slow. Public, as Jinjava calls it. */
public final class JinjaEngine {
    private record Rendering(Templates templates, List<String> problems) {}

    /** dbt's marks for a value's type, which {@link Templates} acts on once the text is rendered. */
    private record TypeMark(String name) implements Filter {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public Object filter(Object value, JinjavaInterpreter interpreter, String... arguments) {
            return value;
        }
    }

    private static final ScopedValue<Rendering> CURRENT = ScopedValue.newInstance();
    private static final Jinjava JINJAVA = create();

    private JinjaEngine() {}

    static String render(String template, Templates templates) {
        Rendering rendering = new Rendering(templates, new ArrayList<>());
        RenderResult result = ScopedValue.where(CURRENT, rendering)
                .call(() -> JINJAVA.renderForResult(template, Map.of("True", true, "False", false)));
        if (!rendering.problems().isEmpty()) {
            throw new IllegalArgumentException(rendering.problems().getFirst());
        }
        if (result.getErrors().stream().anyMatch(error -> error.getSeverity() == TemplateError.ErrorType.FATAL)) {
            throw new IllegalArgumentException("its Jinja cannot be rendered");
        }
        return result.getOutput();
    }

    /** Jinja's {@code env_var}. */
    public static Object environmentVariable(String name, Object... otherwise) {
        return lookUp(templates -> templates.variable(name, otherwise.length == 0 ? null : text(otherwise[0])));
    }

    /** Jinja's {@code var}. */
    public static Object projectVariable(String name, Object... otherwise) {
        return lookUp(templates -> {
            if (!templates.vars().containsKey(name) && otherwise.length == 0) {
                throw new IllegalArgumentException("--vars lacks a variable: " + name);
            }
            return templates.vars().getOrDefault(name, otherwise.length == 0 ? "" : text(otherwise[0]));
        });
    }

    private static String text(@Nullable Object value) {
        return value == null ? "None" : value.toString();
    }

    private static Object lookUp(Function<Templates, Object> lookUp) {
        Rendering rendering = CURRENT.get();
        try {
            return lookUp.apply(rendering.templates());
        } catch (IllegalArgumentException missing) {
            rendering.problems().add(String.valueOf(missing.getMessage()));
            return "";
        }
    }

    private static Jinjava create() {
        // A value that itself looks like Jinja, as a password may, must stay as it is.
        Jinjava jinjava = new Jinjava(JinjavaConfig.newBuilder()
                .withNestedInterpretationEnabled(false)
                .build());
        Map.of("env_var", "environmentVariable", "var", "projectVariable")
                .forEach((name, method) -> jinjava.registerFunction(
                        new ELFunctionDefinition("", name, JinjaEngine.class, method, String.class, Object[].class)));
        List.of("as_number", "as_bool", "as_native", "as_text")
                .forEach(name -> jinjava.registerFilter(new TypeMark(name)));
        return jinjava;
    }
}
