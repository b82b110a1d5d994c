document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUIBundle({ url: "/api/openapi.json", dom_id: "#api", validatorUrl: null, defaultModelsExpandDepth: 0 });
