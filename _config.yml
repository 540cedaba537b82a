title: Temperature based RBMs, replicated
author: the trbm authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "tests", "trbm", "book/measured", "README.md"]

execute:
  execute_notebooks: "off" # `trbm book` executes them first, with papermill

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

repository:
  url: "" # https://github.com/OWNER/NAME switches on the Binder and Colab buttons
  branch: main

bibtex_bibfiles: [book/references.bib]

html:
  baseurl: "" # the site's address, to which the links of a downloaded notebook then lead
  extra_footer: Text under CC BY 4.0, code under the MIT licence.

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: trbm.tex

sphinx:
  recursive_update: true
  local_extensions: {quoting: book/_ext} # puts that folder on the path
  config:
    extensions: # replaces the default list, whose Thebe puts a script error on every page
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.viewcode
      - sphinx-mathjax-offline
      - sphinx_book_theme
      - sphinx_comments # unused, but Jupyter Book sets an option of it
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      - folding # these are ours, in book/_ext
      - formulas
      - linking
      - moving
      - printing
      - quoting
      - running
      - searching
    autodoc_member_order: bysource
    autodoc_mock_imports: [sklearn] # an extra, which a plain install lacks
    autodoc_typehints: none
    default_role: literal
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    numfig: false # the figures keep the paper's numbers
    latex_elements:
      papersize: a4paper
      extraclassoptions: openany,oneside
      fncychap: ""
      printindex: ""
      fvset: \fvset{fontsize=\footnotesize}
      tableofcontents: \renewcommand{\contentsname}{Contents}\setcounter{tocdepth}{0}\sphinxtableofcontents
      preamble: |
        \usepackage[labelformat=empty]{caption}
        \newcolumntype{T}{L}
        \setlength{\tymin}{55pt}
        % Docstrings use signs that only the upright serif font has. Any other lost sign is an error.
        \usepackage{newunicodechar}
        \newunicodechar{ᵀ}{\textnormal{ᵀ}}
        \newunicodechar{ᵢ}{\textnormal{ᵢ}}
        \newunicodechar{ⱼ}{\textnormal{ⱼ}}
        \newunicodechar{ᵥ}{\textnormal{ᵥ}}
        \newunicodechar{⟨}{\textnormal{⟨}}
        \newunicodechar{⟩}{\textnormal{⟩}}
        \tracinglostchars=3
    nb_merge_streams: true
    nb_render_markdown_format: myst
    templates_path: [book/_ext/templates]
    html_static_path: [book/static]
    html_css_files: [book.css, moving.css]
    html_js_files: [launching.js, reading.js]
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # otherwise the search bar doubles and the phone menu is dead
