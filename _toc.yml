format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: notebooks/introduction_boltzmann_machines
  - caption: Does the paper replicate?
    chapters:
      - file: notebooks/fig1_machines
      - file: notebooks/theorem1_contrastive_divergence
      - file: notebooks/theorem2_backpropagation
      - file: notebooks/fig2_gradients
      - file: notebooks/fig3_error_signal
      - file: notebooks/training_live
      - file: book/method
      - file: notebooks/fig4_test_error
      - file: notebooks/fig5_first_layer
      - file: notebooks/fig6_second_layer
      - file: notebooks/fig7_firing
      - file: notebooks/thermodynamics
      - file: notebooks/dropout_past_the_paper
      - file: notebooks/verdict_claims
  - caption: Why is there a U?
    chapters:
      - file: notebooks/rescaling_theorem
      - file: notebooks/length_of_training
      - file: notebooks/baseline_tuned_rate
      - file: notebooks/contest_at_full_length
      - file: notebooks/sparsity
      - file: notebooks/causes_of_the_u
      - file: notebooks/variants_open_choices
      - file: notebooks/labels_worth_of_pretraining
      - file: notebooks/noise_of_pretraining
      - file: notebooks/likelihood_first_layer
  - caption: Where does temperature matter?
    chapters:
      - file: notebooks/tempering_parallel
      - file: notebooks/generator_deep_belief
      - file: notebooks/dial_temperature
      - file: notebooks/ising_thermometer
      - file: notebooks/hardware_temperature
      - file: notebooks/libraries_with_a_temperature
      - file: notebooks/calibration_after_training
  - caption: Manual
    chapters:
      - file: book/reproduce
      - file: notebooks/howto_your_own
      - file: book/data
      - file: book/course
      - file: book/teaching
      - file: book/lectures
      - file: book/api
      - file: book/speed
      - file: book/publishing
      - file: book/contributing
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/designs
      - file: book/bibliography
